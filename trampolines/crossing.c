#include "trampolines/crossing.h"

#include <string.h>

#include "base/hash.h"
#include "rtld/core/frame_check.h"
#include "rtld/core/rights.h"
#include "rtld/core/stats.h"
#include "rtld/core/syscall_filter.h"
#include "rtld/core/trace.h"
#include "rtld/core/violation.h"
#include "rtld/keys/destinations.h"
#include "rtld/keys/entry.h"
#include "rtld/keys/lending.h"
#include "rtld/keys/own_copies.h"
#include "trampolines/access.h"
#include "trampolines/arguments.h"
#include "trampolines/convention.h"
#include "trampolines/floating.h"
#include "trampolines/follow.h"
#include "trampolines/memo.h"
#include "trampolines/one_stack.h"
#include "trampolines/patches.h"
#include "trampolines/stacks.h"

static hook_function *const *hooks;

void crossing_start(hook_function *const table[KNOWN_HOOK_COUNT])
{
    hooks = table;
}

static struct context *find_caller(const struct registers *registers)
{
    struct context *context = context_current();
    uintptr_t from = registers->saved.return_address, hint = registers->saved.frame_pointer;
    if (from == trampolines.landing)
        return hint == (uintptr_t)context->top ? context : follow_return(hint, registers->sp);
    if (is_where_expected(context, registers->sp))
        return context;
    return follow_unseen_jump(registers->sp, from);
}

/* A compartment that needs its thread's own stack takes a coroutine's for that too. */
static struct context *float_from_outside(struct context *outside)
{
    struct context *context = floating_acquire(outside->thread);
    const struct compartment *caller = compartment_of(outside->current);
    struct stack *native = &context->stacks[STACK_NATIVE];
    bool lends_stack = word_stack_index(caller->word) == STACK_NATIVE;
    native->quick_limit =
        lends_stack || libc_compartment()->is_never_quick ? NEVER_QUICK : native->low;
    context->current = lends_stack ? caller->word : outside->current;
    context->role = outside->role;
    return context;
}

/* Where the callee's return address goes. Its arguments keep their alignment. */
static uintptr_t place_callee(uintptr_t top, uintptr_t caller_sp, size_t argument_bytes)
{
    if (!argument_bytes)
        return top - RETURN_ADDRESS_BYTES;
    /* Nothing is aligned to more than its size. */
    uintptr_t first = caller_sp + RETURN_ADDRESS_BYTES, alignment = STACK_ALIGNMENT;
    while (2 * alignment <= argument_bytes && !(first & (2 * alignment - 1)))
        alignment *= 2;
    uintptr_t highest = top - argument_bytes - RETURN_ADDRESS_BYTES;
    return highest - ((highest - caller_sp) & (alignment - 1));
}

/* Where the trampoline has stored them on the caller's stack. With keys, C works on a copy. */
static struct registers *as_stored(const struct registers *registers)
{
    return (struct registers *)registers->sp - 1;
}

static struct trusted_frame *push_frame(struct context *context, const struct call *call,
                                        union compartment_word callee, size_t argument_bytes,
                                        struct passage passage)
{
    uintptr_t flags = passage.flags;
    struct registers *registers = call->registers;
    struct stack *from = context_stack(context, context->current);
    struct stack *to = context_stack(context, callee);
    uintptr_t below_registers =
        align_down((uintptr_t)as_stored(registers) - sizeof(uintptr_t), STACK_ALIGNMENT);
    if (to != from && !to->top)
        stacks_make(context, callee);

    struct trusted_frame *frame = context->top + 1;
    frame->saved = registers->saved;
    frame->caller_sp = registers->sp;
    frame->caller = context->current;
    frame->caller_top = from->top | (flags & ~FRAME_TAIL ? FRAME_TOP_FLAGGED : 0);
    registers->callee = callee.all;
    frame->cleared = passage.cleared;
    frame->callee_sp =
        place_callee(to == from ? below_registers : to->top, registers->sp, argument_bytes);
    /* The copy would start beyond the stack's guard, and is made with all rights. */
    if (keys_are_on && argument_bytes > PAGE_BYTES && frame->callee_sp < to->low)
        violation_stop("%s passes more arguments than the stack of %s has room for",
                       call->caller->name, compartment_of(callee)->name);
    frame->argument_bytes = (uint32_t)argument_bytes;
    frame->flags = (uint16_t)flags;
    frame->caller_role = context->role;
    frame->entered = call->body;
    if (flags & FRAME_YIELDS)
        context->yielding = frame;
    /* On the shared stack the registers stay, for a collector to find its pointers among them. */
    bool keeps_registers = word_stack_index(context->current) <= STACK_NATIVE;
    frame->resting_top = flags & FRAME_TAIL ? from->top
                         : keeps_registers  ? below_registers
                                            : align_down(registers->sp, STACK_ALIGNMENT);
    IN_ORDER();
    context->top = frame;
    IN_ORDER();
    from->top = below_registers;
    return frame;
}

static struct trusted_frame *cross(struct context *context, const struct call *call,
                                   union compartment_word callee, bool may_stay, bool is_isolated)
{
    struct registers *registers = call->registers;
    const struct gate_record *gate = gate_record_of(call->body);
    /* A runtime's system calls are judged as its caller's, so that caller must keep its frame. */
    bool is_tail = registers->saved.return_address == trampolines.landing &&
                   !(syscall_filter_is_on && (compartment_of(callee) == libc_compartment() ||
                                              compartment_of(callee)->is_language_runtime)) &&
                   !compartment_of(callee)->serves;
    if (compartment_of(callee)->is_filtered)
        syscall_filter_engage(thread_self());
    /* On a signal's stack everyone stays, or a second signal would be delivered over the first. */
    if (word_stack_index(context->current) == STACK_SIGNAL && may_stay) {
        callee = word_on_stack(callee, STACK_SIGNAL);
        /* Without a frame, the callee's rights would start at an address on its caller's stack. */
        is_tail &= !is_isolated;
    }
    struct passage passage = convention_choose(context, call, is_tail, is_isolated);
    if (one_stack_is_on && one_stack_keeps_callee(context)) {
        callee = word_on_stack(callee, STACK_NATIVE);
        passage.flags |=
            passage.flags & FRAME_PASSES_RBP ? 0 : FRAME_PASSES_RBP | FRAME_SHOWS_CALLER;
    }
    if (is_tail && callee.stack_offset == context->current.stack_offset) {
        context->current.all = callee.all;
        context->yielding = passage.flags & FRAME_YIELDS ? context->top : context->yielding;
        return NULL;
    }

    size_t argument_bytes = gate->stack_bytes ? arguments_size(context, registers, gate) : 0;
    passage.flags |= is_tail ? FRAME_TAIL : 0;
    if (!context_is_outside(context))
        return push_frame(context, call, callee, argument_bytes, passage);

    struct thread *thread = context->thread;
    context = float_from_outside(context);
    passage.flags |= FRAME_RELEASES;
    struct trusted_frame *frame = push_frame(context, call, callee, argument_bytes, passage);
    /* Nothing else is stored there before the returning leg has let the context go. */
    floating_anchor(context, &as_stored(registers)->sp);
    thread_enter(thread, context);
    return frame;
}

/*
 * The program's start-up code stays on the kernel's stack, but must not pass for the C runtime's.
 * Returns false if this is not the start of the process.
 */
static bool start_program(const struct call *call)
{
    static bool has_started;
    if (has_started || !call->object->is_program || (keys_are_on && confined_holder()))
        return false;
    has_started = true;
    const struct compartment *program = gate_compartment(call->body);
    struct context *context = context_current();
    context->current = word_on_stack(program->word, STACK_NATIVE);
    context->role = role_on_entering(context->role, program);
    if (program->is_restricted)
        context->stacks[STACK_NATIVE].quick_limit = NEVER_QUICK;
    if (program->is_filtered)
        syscall_filter_engage(thread_self());
    return true;
}

/* Pushes the frame, and gives the callee its role. */
static struct trusted_frame *cross_with_keys(struct context *context, const struct call *call,
                                             uint32_t registrant)
{
    const struct gate_record *gate = gate_record_of(call->body);
    /* A cage's checked calls have had stricter checks. */
    if (((gate->traits & GATE_IS_CHECKED) || gate->callbacks) &&
        (roles[context->role].flags & (ROLE_IS_CONFINED | ROLE_IS_CAGED)) == ROLE_IS_CONFINED)
        destinations_check(call,
                           gate->stack_bytes ? arguments_size(context, call->registers, gate) : 0);
    struct keyed_entry entry = keys_enter(call, registrant);
    bool is_isolated = (roles[context->role].flags | roles[entry.role].flags) & ROLE_IS_ISOLATED;
    struct trusted_frame *frame =
        cross(context, call, entry.callee, entry.shares_signal_stack, is_isolated);
    context = context_current();
    const struct compartment *callee = compartment_of(entry.callee);
    if (!callee->serves && (roles[context->role].flags & ROLE_WRITES_STACKS))
        frame_check_owner(context, callee);
    context->role = entry.role;
    if (entry.needs_frame_check)
        frame_check_copy(context);
    return frame;
}

/* A call within a compartment changes stacks if the callee's frame is to be shared. */
static struct trusted_frame *lend_frame(struct context *context, const struct call *call)
{
    union compartment_word word = lending_stack_for(context->current, context->role, call->body);
    return word.all == context->current.all ? NULL : cross(context, call, word, true, false);
}

/* The steps of a call, in order. Any of them may find that it does not cross after all. */
struct trusted_frame *crossing_enter(struct registers *registers)
{
    const struct gate_record *gate = gate_record_of(registers->pc);
    const struct compartment *callee = gate_compartment(registers->pc);
    registers->saved.return_address = registers_return_address(registers);
    struct context *context = find_caller(registers);
    struct call call = {registers, registers->pc, gate_part_of(registers->pc)->object,
                        compartment_of(context->current)};
    if (gate->hook == KNOWN_PROGRAM_ENTRY && start_program(&call))
        return NULL;

    if (gate->oddities & GATE_IS_DIVERTED)
        patches_go_around(&call);
    bool crosses = call.caller != callee && !(gate->oddities & GATE_ONLY_LENDS);
    uint32_t registrant = 0;
    if (crosses && keys_are_on && own_copy_redirect(&call, &registrant))
        return NULL;
    if (crosses && caged_runner())
        crosses = access_check_caged_call(&call, callee);
    else if (crosses && (call.caller->is_judged || callee->has_exports))
        crosses = access_check_call(&call, callee);
    crosses &= !(one_stack_is_on && one_stack_spares_crossing(&call, callee));
    if (crosses && gate_callbacks(gate) && (compartments_have_rules() || keys_are_on))
        access_check_callbacks(&call, gate->callbacks);
    if (hooks[gate->hook] && hooks[gate->hook](&call) == HOOK_STAYS)
        return NULL;
    if (!crosses)
        return keys_are_on && (gate->oddities & GATE_IS_DIVERTED) ? lend_frame(context, &call)
                                                                  : NULL;

    if (stats_are_on)
        stats_count(call.caller, callee);
    if (trace_is_on)
        trace_call(context, &call, callee);
    return keys_are_on ? cross_with_keys(context, &call, registrant)
                       : cross(context, &call, callee->word, true, false);
}

static bool is_body(uintptr_t address)
{
    uint64_t *known = &memo_bodies[hash_slot(address, BODY_BITS)];
    if (address && __atomic_load_n(known, __ATOMIC_RELAXED) == address)
        return true;
    const struct object *object = object_with_stub(address);
    const struct plan_gate *gate = object ? object_gate_at(object, address) : NULL;
    if (!gate || object->gates + gate->stub + GATE_BODY != address)
        return false;
    __atomic_store_n(known, address, __ATOMIC_RELAXED);
    return true;
}

void crossing_enter_with_keys(struct registers *given)
{
    struct registers *registers = &thread_self()->own_stack->departing;
    rights_take_registers(registers, given);
    if (role_is_guarded(context_current()->role) && !is_body(registers->pc))
        arch_trap();
    struct trusted_frame *frame = crossing_enter(registers);
    if (frame)
        arch_depart(frame, registers);
    registers_copy(given, registers);
}

void crossing_finish(void)
{
    struct context *context = context_current();
    uintptr_t flags = frame_flags(context->top);
    if (flags & FRAME_COPIED)
        frame_check(context, context->top);
    context_unwind(context, context->top - 1);
    if (flags & FRAME_RELEASES) {
        struct thread *thread = thread_self();
        thread_go_outside(thread, context->current);
        floating_release(thread, context);
    }
}

void crossing_return_with_keys(const struct registers *given)
{
    struct registers registers;
    rights_take_registers(&registers, given);
    uintptr_t callee_sp = registers.sp - RETURN_ADDRESS_BYTES, hint = registers.saved.frame_pointer;
    struct context *context = context_current();
    if (hint != (uintptr_t)context->top || !frame_is_call(context, context->top))
        context = follow_return(hint, callee_sp);
    struct trusted_frame *frame = context->top;
    if (context->yielding >= frame)
        context->yielding = frame - 1;
    if (frame_flags(frame) & FRAME_COPIES_BACK)
        memcpy((char *)frame->caller_sp + RETURN_ADDRESS_BYTES,
               (char *)frame->callee_sp + RETURN_ADDRESS_BYTES, frame->argument_bytes);
    /* A tail call may have cleared them since the flag was set. */
    if ((frame_flags(frame) & FRAME_YIELDS) && !(frame->cleared & SET_ANY_SAVED)) {
        memcpy(frame->saved.others, registers.saved.others, sizeof frame->saved.others);
        frame->caller_sp += callee_sp - frame->callee_sp;
    }
    struct thread *thread = thread_self();
    registers.sp = frame->caller_sp;
    *(uintptr_t *)registers.sp = frame->saved.return_address;
    /* From now on a signal's handler must keep off the callee's stack, which may be given back. */
    thread->own_stack->saved = frame->saved;
    thread->own_stack->caller_sp = registers.sp;
    thread->own_stack->caller_role = frame->caller_role;
    IN_ORDER();
    struct saved_registers *in_red_zone = (struct saved_registers *)registers.sp - 1;
    *in_red_zone = frame->saved;
    registers_for_return(&registers, in_red_zone, frame->cleared);
    crossing_finish();
    rights_resume(&registers);
}

void crossing_find_frame(struct registers *registers)
{
    uintptr_t callee_sp = registers->sp - RETURN_ADDRESS_BYTES;
    registers->saved.frame_pointer =
        (uintptr_t)follow_return(registers->saved.frame_pointer, callee_sp)->top;
}

void crossing_leave_for(struct registers *registers)
{
    struct context *context = context_current();
    registers->saved = context->top->saved;
    registers->sp = context->top->caller_sp;
    *(uintptr_t *)registers->sp = registers->saved.return_address;
    /* We are still on this context's stack, so it is left to be reclaimed. */
    bool was_first = frame_flags(context->top) & FRAME_RELEASES;
    frame_check(context, context->top);
    context_unwind(context, context->top - 1);
    if (was_first)
        thread_go_outside(thread_self(), context->current);
    rights_resume(registers);
}
