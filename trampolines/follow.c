#include "trampolines/follow.h"

#include "rtld/core/frame_check.h"
#include "rtld/core/object.h"
#include "rtld/core/open_gates.h"
#include "rtld/core/rights.h"
#include "rtld/core/shortage.h"
#include "rtld/core/syscall_filter.h"
#include "rtld/core/unwind.h"
#include "rtld/core/violation.h"
#include "rtld/keys/jump_checks.h"
#include "trampolines/floating.h"

bool follow_is_carved(const struct thread *thread, uintptr_t sp)
{
    for (size_t i = 0; i < thread->carved_count; i++)
        if (sp > thread->carved[i].low && sp <= thread->carved[i].high)
            return true;
    return false;
}

static void make_room_for_carved(struct thread *thread)
{
    size_t size = thread->carved_capacity * sizeof(struct range);
    size_t larger = size ? 2 * size : PAGE_BYTES;
    long moved = size ? sys(mremap, thread->carved, size, larger, MREMAP_MAYMOVE)
                      : (long)sys_allocate(larger);
    if (moved <= 0)
        refuse("cannot keep track of another coroutine: %s", shortage_cause());
    thread->carved = (struct range *)moved;
    thread->carved_capacity = larger / sizeof(struct range);
}

/* A range is never forgotten. Taking a stack for foreign is only slower, and merging keeps them
 * few. */
void follow_note_stack(struct thread *thread, struct range stack)
{
    struct context *context = context_current();
    if (!context_frame_of(thread->home, stack.low) &&
        (context == thread->outside || !context_frame_of(context, stack.low)))
        return;
    uint64_t mask = sys_mask_signals(SIG_SETMASK, ~0ULL);
    for (size_t i = thread->carved_count; i-- > 0;) {
        struct range other = thread->carved[i];
        if (other.low > stack.high || other.high < stack.low)
            continue;
        stack.low = other.low < stack.low ? other.low : stack.low;
        stack.high = other.high > stack.high ? other.high : stack.high;
        thread->carved[i] = thread->carved[--thread->carved_count];
    }
    if (thread->carved_count == thread->carved_capacity)
        make_room_for_carved(thread);
    thread->carved[thread->carved_count++] = stack;
    sys_mask_signals(SIG_SETMASK, mask);
}

/*
 * A suspended coroutine's floating context is not looked for. Its stacks pass for foreign ones
 * until the next return, which names the frame.
 */
struct position position_of(struct thread *thread, uintptr_t sp)
{
    struct context *context = context_current();
    struct trusted_frame *frame = NULL;
    if (follow_is_carved(thread, sp))
        return (struct position){0};
    if (context->is_floating && context->thread == thread)
        frame = context_frame_of(context, sp);
    if (!frame)
        frame = context_frame_of(context = thread->home, sp);
    return (struct position){frame ? context : NULL, frame};
}

struct context *follow_to(struct thread *thread, struct position position, uintptr_t pc)
{
    if (syscall_filter_is_on)
        syscall_filter_engage(thread);
    if (position.context != context_current())
        rights_forbid_leaving_stack();
    if (!position.context) {
        /* The C runtime's code may be running on behalf of its caller. */
        const struct compartment *owner = compartment_at(pc);
        if (owner && owner->is_caged)
            violation_stop("policy forbids running %s, which is caged, on another stack",
                           owner->name);
        bool is_known = owner && owner != libc_compartment() && !owner->serves;
        return thread_go_outside(thread, is_known ? owner->word : context_current()->current);
    }
    context_unwind(position.context, position.frame);
    thread_enter(thread, position.context);
    return position.context;
}

struct position position_of_frame(struct thread *thread, uintptr_t hint)
{
    struct context *context =
        context_has_frame(thread->home, hint) ? thread->home : floating_at(hint);
    if (!context || !context->bottom || !context_has_frame(context, hint))
        return (struct position){0};
    return (struct position){context, (struct trusted_frame *)hint};
}

struct context *follow_return(uintptr_t hint, uintptr_t callee_sp)
{
    struct thread *thread = thread_self();
    struct position position = position_of_frame(thread, hint);
    /* A frame is believed only if the stack pointer agrees, so a callee cannot pick its caller. */
    if (!position.frame || position.frame->callee_sp != callee_sp)
        position = position_of(thread, callee_sp);
    if (!position.frame || position.frame->callee_sp != callee_sp || caged_runner())
        position = (struct position){context_current(), context_current()->top};
    if (!position.context || !frame_is_call(position.context, position.frame))
        violation_stop("%s returned to a crossing that is not open",
                       compartment_of(context_current()->current)->name);
    const struct compartment *before = role_holder(context_current()->role);
    struct context *context = follow_to(thread, position, 0);
    if (keys_are_on)
        keys_check_unseen_jump(before, role_holder(context->role));
    return context;
}

static bool step_out(struct unwinding *at, uintptr_t last)
{
    if (unwind_by_rule(at, unwind_rule_for(at->pc), last))
        return true;
    const struct object *object = object_at(at->pc - 1);
    return object &&
           unwind_step(at, object_row(object, PLAN_SAVES, struct plan_saves, at->pc - 1), last);
}

void follow_note_leaving(struct unwinding from)
{
    struct thread *thread = thread_self();
    if (context_current() == thread->home && is_where_expected(thread->home, from.sp))
        thread->left_home = from;
}

/* Its old return address may still be in place, so its frame must lead to the newest one too. */
uint64_t follow_activation(const struct registers *registers, bool is_for_jump)
{
    struct thread *thread = thread_self();
    struct position position = position_of(thread, registers->sp);
    struct unwinding caller = {registers->saved.return_address, registers->sp,
                               registers->saved.frame_pointer};
    if (!position.frame || position.context != thread->home ||
        !step_out(&caller, position.frame->callee_sp))
        return 0;
    struct unwinding at = position.frame == thread->home->top
                              ? thread->left_home
                              : unwind_caller_of(context_frame_after(thread->home, position.frame));
    bool is_newer = at.sp < caller.sp;
    while (is_for_jump && at.pc && at.sp < caller.sp && step_out(&at, position.frame->callee_sp))
        continue;
    if (is_for_jump && (!is_newer || at.sp > caller.sp))
        return 0;
    uintptr_t place = caller.pc == trampolines.landing ? position.frame->entered : caller.pc;
    return place ^ caller.sp << 32;
}

/* A coroutine that a confined compartment made enters its function as that one's call would. */
static bool starts_at_gate(const struct continuation *target, const struct compartment *jumper)
{
    return jumper->is_confined && gate_body_of(target->registers.saved.return_address) &&
           continuation_is_by(target, jumper);
}

void follow_jump(struct thread *thread, struct continuation *target)
{
    const struct compartment *jumper = role_holder(context_current()->role);
    struct position position = position_of(thread, target->registers.sp);
    /* A jump that keeps its rights, by a buffer that no other can write, needs no signature. */
    bool stays = position.context && position.context == context_current() &&
                 position.frame == position.context->top;
    bool is_checked =
        keys_are_on && (!stays || jumper->is_caged || continuation_forger(target, jumper));
    target->activation = is_checked ? follow_activation(&target->registers, true) : 0;
    uintptr_t pc =
        is_checked && starts_at_gate(target, jumper) ? 0 : target->registers.saved.return_address;
    if (keys_are_on && position.context && position.frame != position.context->top)
        frame_check(position.context, context_frame_after(position.context, position.frame));
    follow_to(thread, position, pc);
    follow_note_return(thread);
    if (keys_are_on)
        keys_check_destination(pc);
    if (is_checked)
        continuation_check(target, jumper);
    rights_resume(&target->registers);
}

struct context *follow_unseen_jump(uintptr_t sp, uintptr_t pc)
{
    struct thread *thread = thread_self();
    const struct compartment *before = role_holder(context_current()->role);
    struct context *context =
        follow_to(thread, position_of(thread, sp), before->is_confined ? 0 : pc);
    if (keys_are_on)
        keys_check_unseen_jump(before, role_holder(context->role));
    /* A switch of stacks may also resume checked code unseen, and an open gate would not look. */
    if (context_is_outside(context) && (compartments_have_rules() || syscall_filter_is_on))
        open_gates_give_up();
    return context;
}
