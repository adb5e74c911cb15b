/*
 * The one signal handler. It may interrupt anything, a trampoline included, so it changes nothing
 * that is there: it pushes a frame of its own clear of any half-written one, calls the program's
 * handler through its gate as the C runtime would, and pops the frame again.
 */
#include "libc-hooks/signals.h"

#include "libc-hooks/overflow.h"
#include "rtld/core/frame_check.h"
#include "rtld/core/stats.h"
#include "rtld/core/syscall_filter.h"
#include "rtld/core/violation.h"
#include "rtld/heap/world.h"
#include "rtld/keys/continuations.h"
#include "trampolines/floating.h"

/* A signal's frame, the one that it skips, and the handler's crossings. */
#define FRAMES_FOR_A_HANDLER 64

struct delivery {
    void (*handler)(int, siginfo_t *, void *);
    int number;
    siginfo_t *info;
    ucontext_t *interrupted;
};

/* The stub that a detour in the object leads to, or 0. */
static uintptr_t detour_at(uintptr_t pc)
{
    const struct object *object = object_at(pc);
    const struct plan_detour *detour =
        object ? object_row(object, PLAN_DETOURS, struct plan_detour, pc) : NULL;
    return detour && object->base + detour->address == pc ? object->gates + detour->stub : 0;
}

/* A handler that skips an instruction may land on one that was moved too. */
static uintptr_t resume_address(const struct object *object, const struct plan_move *move,
                                uintptr_t pc)
{
    const struct plan_move *next = move + 1;
    bool has_next = next < object_table(object, PLAN_MOVES, struct plan_move) +
                               object_count(object, PLAN_MOVES);
    return has_next && pc == object->base + next->address && next->stub % GATE_ALIGNMENT
               ? object->gates + next->stub
               : pc;
}

/*
 * A gate gives a handler its compartment's rights. One with no gate has those of whoever installed
 * it; but the C library's own act for the thread that they interrupt, or for all of them.
 */
static uint32_t role_for_handler(const struct delivery *delivery, uint32_t interrupted)
{
    uintptr_t handler = (uintptr_t)delivery->handler;
    const struct object *object = object_at(handler);
    const struct compartment *owner = compartment_at(handler);
    /* In the middle of a crossing, the role may not be the one that can use the stack. */
    size_t stack = word_stack_index(context_current()->current);
    if (owner && !owner->serves && object_stub_of(object, handler))
        return ROLE_OF_RUNTIME;
    if (owner == libc_compartment() && !object_stub_of(object, handler) &&
        delivery->number == CANCEL_SIGNAL)
        return stack > STACK_NATIVE ? 2U * compartment_of_stack(stack)->word.id + 1
                                    : interrupted | 1;
    if (owner == libc_compartment() && !object_stub_of(object, handler) &&
        delivery->number == SET_ID_SIGNAL)
        return ROLE_OF_RUNTIME;
    return thread_self()->actions->installers[delivery->number] | 1;
}

static void call_with_rights(const struct delivery *delivery)
{
    uint32_t interrupted = context_current()->role;
    const struct compartment *owner = compartment_at((uintptr_t)delivery->handler);
    const void *registers = ucontext_general_registers(delivery->interrupted);
    size_t size = sizeof ucontext_general_registers(delivery->interrupted);
    /* A handler that changed these registers would take control, with the interrupted rights. */
    bool are_fixed = owner && role_is_guarded(role_on_entering(interrupted, owner)) &&
                     (runtime_holds(*ucontext_pc(delivery->interrupted)) ||
                      (owner != role_holder(interrupted) &&
                       (owner->is_confined || role_holder(interrupted)->is_private)));
    /* A handler may leave by setcontext. */
    if (!are_fixed) {
        struct registers resumed;
        ucontext_read(delivery->interrupted, &resumed);
        ucontext_signature(delivery->interrupted) = continuation_sign(&resumed);
    }
    uint64_t before = are_fixed ? hash_bytes(HASH_START, registers, size) : 0;
    context_current()->role = role_for_handler(delivery, interrupted);
    rights_close();
    delivery->handler(delivery->number, delivery->info, delivery->interrupted);
    rights_open();
    if (are_fixed && before != hash_bytes(HASH_START, registers, size))
        violation_stop("policy forbids a handler in %s to change the registers of %s", owner->name,
                       role_holder(interrupted)->name);
}

/*
 * Unwinders and language runtimes know the object's addresses and not the stubs'. Without an unwind
 * table, a runtime that preempts might resume at the address that it is shown, so only faults move.
 */
static void call_handler(const struct delivery *delivery)
{
    uintptr_t *pc = ucontext_pc(delivery->interrupted), real = *pc;
    uintptr_t in_stub = detour_at(real) ? detour_at(real) : real;
    const struct object *object = object_with_stub(in_stub);
    const struct plan_move *move = object ? object_move_at(object, in_stub) : NULL;
    if (move && !move->has_unwind_table && !signal_is_fault(delivery->number, delivery->info))
        move = NULL;
    if (move) {
        *pc = object->base + move->address;
        if (signal_is_fault(delivery->number, delivery->info) &&
            (uintptr_t)delivery->info->si_addr == real)
            delivery->info->si_addr = (void *)*pc;
    }
    if (keys_are_on)
        call_with_rights(delivery);
    else
        delivery->handler(delivery->number, delivery->info, delivery->interrupted);
    if (move)
        *pc = *pc == object->base + move->address ? real : resume_address(object, move, *pc);
}

/* `here` is above every frame of ours and of the handler's, on the stack that `running` names. */
static void run_in(struct context *context, union compartment_word running, uintptr_t here,
                   const struct delivery *delivery)
{
    struct stack *stack = context_stack(context, running);
    struct trusted_frame *below = context->top, *frame = below + 2;
    struct trusted_frame pushed = {.caller_sp = ucontext_sp(delivery->interrupted),
                                   .caller = context->current,
                                   .caller_top = stack->top | FRAME_TOP_FLAGGED,
                                   .callee_sp = here - RETURN_ADDRESS_BYTES,
                                   .callee = running,
                                   .flags = FRAME_SIGNAL,
                                   .caller_role = context->role};
    /* Twice: a second signal, just before the push, uses the same place. */
    *frame = pushed;
    IN_ORDER();
    context->top = frame;
    IN_ORDER();
    *frame = pushed;
    stack->top = here;
    IN_ORDER();
    context->current.all = running.all;
    thread_enter(thread_self(), context);
    call_handler(delivery);
    /* The handler may have switched coroutines, and come back on another thread. */
    thread_enter(thread_self(), context);
    frame_check(context, frame);
    context_unwind(context, below);
}

/* The index of the context's stack that the interrupted code was on, or STACK_FOREIGN. */
static size_t interrupted_stack(struct context *context, ucontext_t *interrupted, uintptr_t here)
{
    if (context_is_outside(context) || context->top + FRAMES_FOR_A_HANDLER >= context->end)
        return STACK_FOREIGN;
    if (stack_holds(context_stack(context, context->current), here))
        return word_stack_index(context->current);
    uintptr_t pc = *ucontext_pc(interrupted);
    if (pc >= trampolines.crossing && pc < trampolines.crossing_end &&
        stack_holds(context_stack(context, context->top->caller), here))
        return word_stack_index(context->top->caller);
    return STACK_FOREIGN;
}

static void deliver(struct thread *thread, const struct delivery *delivery)
{
    uintptr_t anchor, here = align_down((uintptr_t)delivery->interrupted, STACK_ALIGNMENT);
    const stack_t *alternate = &delivery->interrupted->uc_stack;
    bool is_on_alternate = here - (uintptr_t)alternate->ss_sp < alternate->ss_size;
    struct context *interrupted = context_current();
    size_t index = interrupted_stack(interrupted, delivery->interrupted, here);
    if (index != STACK_FOREIGN && (!is_on_alternate || index == STACK_SIGNAL)) {
        run_in(interrupted, word_on_stack(libc_compartment()->word, index), here, delivery);
        return;
    }

    struct context *context = floating_acquire(thread);
    floating_anchor(context, &anchor);
    union compartment_word was_outside = thread->outside->current;
    uint32_t outside_role = thread->outside->role;
    uintptr_t low = is_on_alternate ? (uintptr_t)alternate->ss_sp : here - FOREIGN_STACK_BYTES;
    context->stacks[STACK_SIGNAL] = (struct stack){here, NEVER_QUICK, low, here};
    context->current = word_on_stack(interrupted->current, STACK_FOREIGN);
    context->role = interrupted->role;
    run_in(context, word_on_stack(libc_compartment()->word, STACK_SIGNAL), here, delivery);
    thread = thread_self();
    thread->outside->current = was_outside;
    thread->outside->role = outside_role;
    thread_enter(thread, context_is_outside(interrupted) ? thread->outside : interrupted);
    floating_release(thread, context);
}

static void take_default_action(const struct delivery *delivery)
{
    /* The first process of a PID namespace is spared all but faults. */
    if (sys_pid() == 1 && !signal_is_fault(delivery->number, delivery->info))
        return;
    if (delivery->number == SIGSEGV && signal_is_fault(delivery->number, delivery->info))
        overflow_explain((uintptr_t)delivery->info->si_addr, delivery->interrupted);
    stats_flush(true);
    sys_set_disposition(delivery->number, SIG_DFL);
    /* The signal stays pending until we return, so it finds the registers that it first did. */
    sys_send_again(delivery->number, delivery->info);
    /* The mask that returning restores may be the one from before a sigsuspend. */
    delivery->interrupted->uc_sigmask.__val[0] &= ~signal_bit(delivery->number);
}

void signal_end_process(siginfo_t *fault, ucontext_t *interrupted)
{
    siginfo_t info = fault ? *fault : (siginfo_t){.si_signo = SIGSEGV, .si_code = SI_KERNEL};
    take_default_action(&(struct delivery){NULL, SIGSEGV, &info, interrupted});
}

/* Sends the signal again, and has it blocked once the handler returns. */
static void postpone(int number, siginfo_t *info, ucontext_t *interrupted)
{
    interrupted->uc_sigmask.__val[0] |= signal_bit(number);
    /* The kernel has already acted on SA_RESETHAND. */
    struct kernel_sigaction action = {0};
    sys(rt_sigaction, number, NULL, &action, sizeof action.mask);
    if (action.handler == (uintptr_t)SIG_DFL && (action.flags & SA_RESETHAND)) {
        action.handler = signal_entry();
        sys(rt_sigaction, number, &action, NULL, sizeof action.mask);
    }
    sys_send_again(number, info);
}

static void handle(int number, siginfo_t *info, void *context)
{
    struct thread *thread = thread_self();
    struct kernel_sigaction action = thread->actions->of[number];
    struct delivery delivery = {(void *)action.handler, number, info, context};
    uintptr_t *pc = ucontext_pc(context);
    uint64_t was_blocked = thread->blocked_in_name;
    bool is_fault = signal_is_fault(number, info);
    bool is_blocked = was_blocked & signal_bit(number);
    if (number == TRAP_SIGNAL && is_fault && detour_at(*pc)) {
        *pc = detour_at(*pc);
    } else if (is_blocked && !is_fault) {
        postpone(number, info, context);
    } else if (action.handler == (uintptr_t)SIG_IGN && !is_fault) {
        return;
    } else if (is_blocked || action.handler == (uintptr_t)SIG_IGN ||
               action.handler == (uintptr_t)SIG_DFL) {
        take_default_action(&delivery);
    } else {
        signals_reset_if_asked(thread, number);
        if (signals_has_traps() || syscall_filter_is_on || signals_for_reports)
            thread->blocked_in_name |=
                sys_mask_signals(SIG_UNBLOCK, RESERVED_SIGNALS) & RESERVED_SIGNALS;
        deliver(thread, &delivery);
        thread_self()->blocked_in_name = was_blocked;
        if (number == CANCEL_SIGNAL && info->si_code == SI_TKILL) {
            thread->is_cancelled = true;
            ucontext_test_cancellation(context);
        }
    }
}

void signal_handler(int number, siginfo_t *info, void *context)
{
    if (number == SIGSYS && syscall_filter_on_signal(info, context))
        return;
    bool was_resting = world_wake();
    enum signal_fate fate = heap_on_signal(number, info, context);
    if (fate == SIGNAL_WAITS)
        postpone(number, info, context);
    if (fate == SIGNAL_GOES_ON)
        handle(number, info, context);
    /* libc's sigreturn may have to pass the filter, so SIGSYS must not be blocked. */
    if (syscall_filter_is_on && (number != SIGSYS || fate != SIGNAL_GOES_ON))
        sys_mask_signals(SIG_UNBLOCK, signal_bit(SIGSYS));
    if (was_resting)
        world_rest(context);
}
