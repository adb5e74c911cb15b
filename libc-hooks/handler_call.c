#include "libc-hooks/handler_call.h"

#include <string.h>

#include "libc-hooks/signal_stack.h"
#include "rtld/core/object.h"
#include "rtld/core/rights.h"
#include "rtld/core/shortage.h"
#include "rtld/core/violation.h"
#include "trampolines/follow.h"

/*
 * A gate gives a handler its compartment's rights, and needs only the stack. One with no gate has
 * those of whoever installed it; but the C library's own act for the thread that they interrupt, or
 * for all of them.
 */
static uint32_t role_for_handler(const struct delivery *delivery, uint32_t interrupted)
{
    uintptr_t handler = (uintptr_t)delivery->handler;
    bool has_gate = way_in_body_of(handler);
    const struct compartment *owner = compartment_at(handler);
    /* In the middle of a crossing, the role may not be the one that can use the stack. */
    size_t stack = word_stack_index(context_current()->current);
    if (owner && !owner->serves && has_gate)
        return delivery->writer | 1;
    if (owner == libc_compartment() && !has_gate && delivery->number == CANCEL_SIGNAL)
        return stack > STACK_NATIVE ? 2U * owner_of_stack(stack)->word.id + 1 : interrupted | 1;
    if (owner == libc_compartment() && !has_gate && delivery->number == SET_ID_SIGNAL)
        return ROLE_OF_RUNTIME;
    return thread_self()->actions->installers[delivery->number] | 1;
}

/* Returns once the handler has, perhaps on another thread. */
static __attribute__((noinline)) void run_on_copy(const struct delivery *delivery)
{
    struct thread *thread = thread_self();
    struct own_stack *own = thread->own_stack;
    if (__builtin_setjmp(own->after_handler)) {
        thread = thread_self();
        own_stack_give_back(thread, thread->own_stack);
        thread->own_stack = own;
        return;
    }
    struct trusted_frame *frame = context_current()->top;
    frame->waiting = own;
    thread->own_stack = own_stack_take(thread);
    if (!thread->own_stack)
        refuse("cannot make a stack for the runtime under a signal: %s", shortage_cause());
    uintptr_t shift = (uintptr_t)delivery->shown - (uintptr_t)delivery->interrupted;
    struct registers start = arch_handler_registers(
        (uintptr_t)delivery->handler, delivery->number,
        (siginfo_t *)((uintptr_t)delivery->info + shift), delivery->shown, frame);
    *registers_place_below(start.sp) = start;
    arch_resume_with_rights(registers_place_below(start.sp), &delivery->mask);
}

void handler_return(uintptr_t hint)
{
    sys_mask_signals(SIG_SETMASK, ~0ULL);
    struct trusted_frame *frame = position_of_frame(thread_self(), hint).frame;
    /* Other code may have left frames by a jump, or be coming back from a coroutine. */
    bool may_return = frame && (frame_flags(frame) & FRAME_SIGNAL) &&
                      (frame == context_current()->top || !confined_holder());
    struct own_stack *waiting =
        may_return ? __atomic_exchange_n(&frame->waiting, NULL, __ATOMIC_RELAXED) : NULL;
    if (!waiting)
        violation_stop("%s returned from a signal that it is not handling",
                       role_holder(context_current()->role)->name);
    __builtin_longjmp(waiting->after_handler, 1);
}

/* The runtime's C code is hidden from the handler, which sees whoever has entered it. */
static void hide_runtime(ucontext_t *shown, const struct own_stack *own)
{
    struct registers caller = {.saved = own->saved, .sp = own->caller_sp + RETURN_ADDRESS_BYTES};
    ucontext_show_caller(shown, own->syscall ? own->syscall : &caller);
}

/* Leaves only what an unwinder may need: addresses on the stack, of a trusted frame, or of code. */
static void blank_registers(ucontext_t *shown)
{
    struct thread *thread = thread_self();
    for (size_t i = 0; i < DATA_REGISTER_COUNT; i++) {
        uintptr_t value = (uintptr_t)ucontext_general_registers(shown)[i];
        if (value - (ucontext_sp(shown) - PAGE_BYTES) > thread->home->stack_size &&
            !object_is_code(value) && !position_of_frame(thread, value).frame &&
            !position_of_frame(thread, value - sizeof(struct trusted_frame)).frame)
            ucontext_general_registers(shown)[i] = 0;
    }
}

void handler_call(const struct delivery *delivery)
{
    ucontext_t *real = delivery->interrupted, given, wanted;
    const size_t head = offsetof(ucontext_t, uc_sigmask) + sizeof(uint64_t);
    const size_t size = sizeof ucontext_general_registers(real);
    const struct own_stack *own = thread_self()->own_stack;
    bool is_hidden = delivery->was_inside && own_stack_holds(own, ucontext_sp(real));
    bool was_runtime = delivery->was_inside || runtime_holds(*ucontext_pc(real));
    bool shows_runtime = was_runtime && !(is_hidden && own->syscall);
    uint32_t interrupted = context_current()->role, role = role_for_handler(delivery, interrupted);
    uintptr_t body = way_in_body_of((uintptr_t)delivery->handler);
    uint32_t runner = body ? role_on_entering(role, gate_compartment(body)) : role;
    const struct compartment *owner = role_holder(runner), *victim = role_holder(interrupted);
    /* A handler that changed these registers would take control, with the interrupted rights. */
    bool are_fixed =
        role_is_guarded(runner) && (shows_runtime || role_is_kept_from(runner, interrupted));
    bool is_trapped_call = delivery->number == SIGSYS && delivery->info->si_code > 0;
    /* Within a crossing they may be either side's, and the copy stays behind on one side's stack.
     */
    bool would_leak = shows_runtime && !is_trapped_call && role_is_guarded(delivery->writer);
    /* A cancelled thread's cleanups need them. */
    bool are_blank = (are_fixed || would_leak) && (body || delivery->number != CANCEL_SIGNAL);
    memcpy(&given, real, head);
    if (is_hidden)
        hide_runtime(&given, own);
    /* A handler may leave by setcontext. */
    if (!are_fixed && !shows_runtime) {
        struct registers resumed;
        ucontext_read(&given, &resumed);
        ucontext_signature(&given) = continuation_sign(&resumed, 0);
    }
    if (are_blank)
        blank_registers(&given);
    arch_copy_blank_signal(delivery->shown, real, !are_blank);
    memcpy(ucontext_general_registers(delivery->shown), ucontext_general_registers(&given), size);
    ucontext_signature(delivery->shown) = ucontext_signature(&given);
    stack_t program_stack = signal_stack_begin_handler();
    context_current()->role = role;
    run_on_copy(delivery);
    signal_stack_end_handler(program_stack);

    /* The copy may lie on a stack that others can write, so each part is read once. */
    memcpy(&wanted, delivery->shown, head);
    if (are_fixed &&
        memcmp(ucontext_general_registers(&wanted), ucontext_general_registers(&given), size) != 0)
        violation_stop("policy forbids a handler in %s to change the registers of %s", owner->name,
                       victim->name);
    real->uc_sigmask.__val[0] = wanted.uc_sigmask.__val[0];
    if (!are_blank)
        ucontext_take_state(real, delivery->shown);
    /* The runtime goes on only as it was. A handler that leaves it has the role's rights. */
    if ((was_runtime || are_blank) && *ucontext_pc(&wanted) == *ucontext_pc(&given)) {
        ucontext_set_stepping(real, ucontext_is_stepping(&wanted));
        /* The runtime believes a call's result, so only an unguarded handler may make one up. */
        if (is_trapped_call && !role_is_guarded(runner))
            *ucontext_result(real) = *ucontext_result(&wanted);
    } else {
        memcpy(ucontext_general_registers(real), ucontext_general_registers(&wanted), size);
    }
}
