#include "trampolines/crossing.h"

#include "libc-hooks/hooks.h"
#include "rtld/core/access.h"
#include "rtld/core/object.h"
#include "rtld/core/stats.h"
#include "rtld/core/syscall_gate.h"
#include "rtld/core/trace.h"
#include "rtld/keys/destructors.h"
#include "rtld/keys/faults.h"
#include "rtld/keys/jumps.h"
#include "rtld/keys/keys.h"
#include "rtld/keys/own_copies.h"
#include "rtld/keys/returns.h"
#include "rtld/keys/runtime_data.h"
#include "trampolines/arguments.h"
#include "trampolines/floating.h"
#include "trampolines/follow.h"

static struct context *find_caller(const struct registers *registers)
{
    struct context *context = context_current();
    uintptr_t from = registers->saved.return_address, hint = registers->saved.frame_pointer;
    if (from == trampolines.landing)
        return hint == (uintptr_t)context->top ? context : follow_return(hint, registers->sp);
    if (is_where_expected(context, registers->sp))
        return context;
    struct thread *thread = thread_self();
    return keys_follow_unseen(thread, position_of(thread, registers->sp), from);
}

/* A compartment that needs its thread's own stack takes a coroutine's for that too. */
static struct context *float_from_outside(struct context *outside)
{
    struct context *context = floating_acquire(outside->thread);
    const struct compartment *caller = compartment_of(outside->current);
    struct stack *native = &context->stacks[STACK_NATIVE];
    bool lends_stack = word_stack_index(caller->word) == STACK_NATIVE;
    native->quick_limit =
        lends_stack || libc_compartment()->is_restricted ? NEVER_QUICK : native->low;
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

static struct trusted_frame *push_frame(struct context *context, const struct call *call,
                                        union compartment_word callee, size_t argument_bytes,
                                        uintptr_t flags)
{
    struct registers *registers = call->registers;
    struct stack *from = context_stack(context, context->current);
    struct stack *to = context_stack(context, callee);
    uintptr_t below_registers =
        align_down((uintptr_t)registers - sizeof(uintptr_t), STACK_ALIGNMENT);
    if (to != from && !to->top)
        context_make_stack(context, callee);

    struct trusted_frame *frame = context->top + 1;
    frame->saved = registers->saved;
    frame->caller_sp = registers->sp;
    frame->caller = context->current;
    frame->caller_top = from->top | (flags & ~FRAME_TAIL ? FRAME_TOP_FLAGGED : 0);
    frame->callee = callee;
    frame->callee_sp =
        place_callee(to == from ? below_registers : to->top, registers->sp, argument_bytes);
    frame->argument_bytes = (uint32_t)argument_bytes;
    frame->flags = (uint16_t)flags;
    frame->caller_role = context->role;
    frame->entered = call->body;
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

/*
 * A compiler that sees both ends of a call may keep values in scratch registers across it. That is
 * so between parts of one source file, and when code that runs in its caller calls a neighbour.
 */
static bool may_keep_scratch(const struct call *call, union compartment_word callee, bool is_tail)
{
    uintptr_t from = call->registers->saved.return_address;
    bool is_neighbour = object_holds(call->object, from);
    if (gate_record_of(call->body)->keeps_scratch)
        return is_tail || is_neighbour;
    return is_neighbour && object_compartment_at(call->object, from) == compartment_of(callee);
}

/* A signal's stack is some compartment's memory. The probe may write, so it gets a spare word. */
static bool may_stay(uint32_t role)
{
    uintptr_t spare = 0;
    return !keys_are_on || keys_may_write((uintptr_t)&spare, role);
}

static struct trusted_frame *cross(struct context *context, const struct call *call,
                                   union compartment_word callee, uint32_t role)
{
    struct registers *registers = call->registers;
    const struct gate_record *gate = gate_record_of(call->body);
    /* libc's system calls are judged as its caller's, so that caller must keep its frame. */
    bool is_tail = registers->saved.return_address == trampolines.landing &&
                   !(syscall_gate_is_on && compartment_of(callee) == libc_compartment()) &&
                   !compartment_of(callee)->serves;
    if (compartment_of(callee)->is_filtered)
        syscall_gate_close(thread_self());
    /* There, what it leaves on the stack is as well guarded as its client's. */
    if (compartment_of(callee)->serves)
        callee = word_on_stack(callee, word_stack_index(role_holder(role)->word));
    /* On a signal's stack everyone stays, or a second signal would be delivered over the first. */
    if (word_stack_index(context->current) == STACK_SIGNAL && may_stay(role))
        callee = word_on_stack(callee, STACK_SIGNAL);
    if (is_tail && callee.stack_offset == context->current.stack_offset) {
        context->current.all = callee.all;
        return NULL;
    }

    size_t argument_bytes = gate->stack_bytes ? arguments_size(context, registers, gate) : 0;
    bool is_transparent = may_keep_scratch(call, callee, is_tail);
    uintptr_t flags = (is_tail ? FRAME_TAIL : 0) | (is_transparent ? FRAME_TRANSPARENT : 0);
    if (!context_is_outside(context))
        return push_frame(context, call, callee, argument_bytes, flags);

    struct thread *thread = context->thread;
    context = float_from_outside(context);
    struct trusted_frame *frame =
        push_frame(context, call, callee, argument_bytes, flags | FRAME_RELEASES);
    /* Nothing else is stored there before the returning leg has let the context go. */
    floating_anchor(context, &registers->sp);
    thread_enter(thread, context);
    return frame;
}

/* `registrant` is the role that registered the callee as a destructor, or 0. */
static uint32_t choose_role(const struct call *call, const struct compartment *callee,
                            uint32_t registrant)
{
    uint8_t traits = gate_record_of(call->body)->traits;
    if (traits & GATE_TAKES_DESTRUCTOR)
        destructors_note(call->registers);
    return registrant && callee->serves
               ? registrant
               : runtime_data_role_for(callee, traits, call->registers->arguments[0]);
}

/* The thread's own stack is common, so what is saved there is always sealed; as are the runtime's
 * frames, under a signal's handler. */
static void change_role(const struct compartment *callee, uint32_t role, bool leaves_native_stack)
{
    struct context *context = context_current();
    bool leaves_runtime = context->role == ROLE_OF_RUNTIME;
    if (!callee->serves && (roles[context->role].flags & ROLE_WRITES_STACKS))
        returns_check_owner(context, callee);
    context->role = role;
    if (leaves_native_stack || leaves_runtime ||
        (!callee->serves && (roles[context->role].flags & ROLE_WRITES_STACKS)))
        returns_seal(context);
}

static struct trusted_frame *enter(struct registers *registers)
{
    const struct gate_record *gate = gate_record_of(registers->pc);
    const struct gate_part *part = gate_part_of(registers->pc);
    union compartment_word callee = {.all = part->compartment};
    registers->saved.return_address = registers_return_address(registers);
    struct context *context = find_caller(registers);
    struct call call = {registers, registers->pc, part->object, compartment_of(context->current)};
    if (gate->hook == KNOWN_PROGRAM_ENTRY && hook_program_entry(&call))
        return NULL;

    bool crosses = context->current.id != callee.id;
    bool has_copies = keys_are_on && (gate->traits & GATE_HAS_COPIES);
    uintptr_t first = registers->arguments[0];
    uint32_t registrant = call.caller == libc_compartment() && crosses &&
                                  (has_copies || compartment_of(callee)->serves)
                              ? destructors_take(call.body, first)
                              : 0;
    uintptr_t own =
        crosses && has_copies && !registrant ? own_copy_to_call(call.caller, call.body, first) : 0;
    if (own) {
        registers->pc = own;
        return NULL;
    }
    if (crosses && (call.caller->is_judged || compartment_of(callee)->has_exports))
        crosses = access_check_call(&call, compartment_of(callee));
    if (crosses && gate->callbacks && compartments_have_rules())
        access_check_callbacks(&call, gate->callbacks);
    if (gate->hook && hook_call(gate->hook, &call) == HOOK_STAYS)
        return NULL;
    if (!crosses)
        return NULL;

    if (stats_are_on)
        stats_count(call.caller, compartment_of(callee));
    if (trace_is_on)
        trace_call(context, &call, compartment_of(callee));
    bool is_on_native_stack = word_stack_index(context->current) == STACK_NATIVE;
    uint32_t role = keys_are_on ? choose_role(&call, compartment_of(callee), registrant) : 0;
    struct trusted_frame *frame = cross(context, &call, callee, role);
    if (keys_are_on)
        change_role(compartment_of(callee), role, is_on_native_stack);
    return frame;
}

struct trusted_frame *crossing_enter(struct registers *registers)
{
    struct trusted_frame *frame = enter(registers);
    if (!frame)
        keys_close();
    return frame;
}

static uintptr_t pop_frame(struct context *context)
{
    uintptr_t flags = frame_flags(context->top);
    if (flags & FRAME_SEALED)
        returns_check(context, context->top);
    context_unwind(context, context->top - 1);
    if (flags & FRAME_RELEASES) {
        struct thread *thread = thread_self();
        thread_go_outside(thread, context->current);
        floating_release(thread, context);
    }
    return flags;
}

bool crossing_finish(void)
{
    bool is_transparent = pop_frame(context_current()) & FRAME_TRANSPARENT;
    keys_close();
    return is_transparent;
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
    /* We are still on this context's stack, so it is left for a sweep to take back. */
    bool was_first = frame_flags(context->top) & FRAME_RELEASES;
    returns_check(context, context->top);
    context_unwind(context, context->top - 1);
    if (was_first)
        thread_go_outside(thread_self(), context->current);
    keys_resume(registers);
}
