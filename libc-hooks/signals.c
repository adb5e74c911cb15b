/*
 * The one signal handler. It may interrupt anything, a trampoline included, so it changes nothing
 * that is there: it pushes a frame of its own clear of any half-written one, calls the program's
 * handler through its gate as the C runtime would, and pops the frame again.
 */
#include "libc-hooks/signals.h"

#include "libc-hooks/handler_call.h"
#include "libc-hooks/overflow.h"
#include "libc-hooks/signal_stack.h"
#include "rtld/core/debugger.h"
#include "rtld/core/frame_check.h"
#include "rtld/core/stats.h"
#include "rtld/core/syscall_filter.h"
#include "rtld/heap/world.h"
#include "trampolines/floating.h"
#include "trampolines/follow.h"

/* A signal's frame, the one that it skips, and the handler's crossings. */
#define FRAMES_FOR_A_HANDLER 64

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
        handler_call(delivery);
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
    struct trusted_frame pushed = {.caller_sp = delivery->sp,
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
    uintptr_t anchor, here = align_down((uintptr_t)delivery->shown, STACK_ALIGNMENT);
    const stack_t *alternate = &delivery->interrupted->uc_stack;
    bool is_on_alternate = here - (uintptr_t)alternate->ss_sp < alternate->ss_size;
    struct context *interrupted = context_current();
    size_t index = interrupted_stack(interrupted, delivery->interrupted, here);
    if (index != STACK_FOREIGN && (!is_on_alternate || index == STACK_SIGNAL)) {
        run_in(interrupted, word_on_stack(libc_compartment()->word, index), here, delivery);
        return;
    }

    follow_note_leaving((struct unwinding){.sp = delivery->sp});
    struct context *context = floating_acquire(thread);
    floating_anchor(context, keys_are_on ? delivery->anchor : &anchor);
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
    follow_note_return(thread);
}

/* Returns false if the process is spared. */
static bool take_default_action(const struct delivery *delivery)
{
    /* The first process of a PID namespace is spared all but faults. */
    if (sys_pid() == 1 && !signal_is_fault(delivery->number, delivery->info))
        return false;
    if (delivery->number == SIGSEGV && signal_is_fault(delivery->number, delivery->info))
        overflow_explain((uintptr_t)delivery->info->si_addr, delivery->interrupted);
    stats_flush(true);
    sys_set_disposition(delivery->number, SIG_DFL);
    /* The signal stays pending until we return, so it finds the registers that it first did. */
    sys_send_again(delivery->number, delivery->info);
    /* The mask that returning restores may be the one from before a sigsuspend. */
    delivery->interrupted->uc_sigmask.__val[0] &= ~signal_bit(delivery->number);
    return true;
}

/* Has the process die of a memory fault once the handler returns. `fault` may be NULL. */
static void end_process(siginfo_t *fault, ucontext_t *interrupted)
{
    siginfo_t info = fault ? *fault : (siginfo_t){.si_signo = SIGSEGV, .si_code = SI_KERNEL};
    take_default_action(
        &(struct delivery){.number = SIGSEGV, .info = &info, .interrupted = interrupted});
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

static bool take_signal(int number, siginfo_t *info, void *context, bool was_inside)
{
    struct thread *thread = thread_self();
    struct kernel_sigaction action = thread->actions->of[number];
    struct delivery delivery = {
        (void *)action.handler,  number, info, context, context, ucontext_sp(context),
        .was_inside = was_inside};
    uintptr_t *pc = ucontext_pc(context);
    uint64_t was_blocked = thread->blocked_in_name;
    bool is_fault = signal_is_fault(number, info);
    bool goes_on = true, is_blocked = was_blocked & signal_bit(number);
    if (number == TRAP_SIGNAL && is_fault && detour_at(*pc)) {
        *pc = detour_at(*pc);
        stats_count_trap(TRAP_FOR_GATE);
    } else if (is_blocked && !is_fault) {
        postpone(number, info, context);
    } else if ((RESERVED_SIGNALS & signal_bit(number)) &&
               debugger_tell(DEBUGGER_SIGNAL, *pc, (uintptr_t)number)) {
        if (!is_fault || number == SIGSYS)
            sys_send_again(number, info);
    } else if (action.handler == (uintptr_t)SIG_IGN && !is_fault) {
        return true;
    } else if (is_blocked || action.handler == (uintptr_t)SIG_IGN ||
               action.handler == (uintptr_t)SIG_DFL) {
        /* A core file has only what the thread may read, and its way out starts with all rights. */
        goes_on = !take_default_action(&delivery) || !keys_are_on;
    } else if (keys_are_on && !signal_stack_place(&delivery, action.flags & SA_ONSTACK)) {
        /* The kernel too would have to end the process. */
        end_process(info->si_code > 0 && number == SIGSEGV ? info : NULL, context);
    } else {
        signals_reset_if_asked(thread, number);
        if (keys_are_on) {
            uint64_t mask = delivery.interrupted->uc_sigmask.__val[0] | action.mask |
                            (action.flags & SA_NODEFER ? 0 : signal_bit(number));
            thread->blocked_in_name |= mask & RESERVED_SIGNALS;
            delivery.mask = mask & ~RESERVED_SIGNALS;
        } else if (signals_expect_traps || syscall_filter_is_on || signals_for_reports) {
            thread->blocked_in_name |=
                sys_mask_signals(SIG_UNBLOCK, RESERVED_SIGNALS) & RESERVED_SIGNALS;
        }
        uintptr_t before = *pc;
        deliver(thread, &delivery);
        goes_on = *pc == before;
        thread_self()->blocked_in_name = was_blocked;
        if (number == CANCEL_SIGNAL && info->si_code == SI_TKILL) {
            thread->is_cancelled = true;
            ucontext_test_cancellation(context);
        }
    }
    return goes_on;
}

bool signal_dispatch(int number, siginfo_t *info, ucontext_t *context, bool was_inside)
{
    bool was_resting = world_wake();
    enum signal_fate fate = heap_on_signal(number, info, context);
    if (fate == SIGNAL_IS_DONE)
        stats_count_trap(TRAP_FOR_SWEEP);
    if (fate == SIGNAL_WAITS)
        postpone(number, info, context);
    bool goes_on = fate != SIGNAL_GOES_ON || take_signal(number, info, context, was_inside);
    /* libc's sigreturn may have to pass the filter, so SIGSYS must not be blocked. */
    if (syscall_filter_is_on && !keys_are_on && (number != SIGSYS || fate != SIGNAL_GOES_ON))
        sys_mask_signals(SIG_UNBLOCK, signal_bit(SIGSYS));
    if (was_resting && goes_on)
        world_rest(NULL);
    return goes_on;
}

void signal_handler(int number, siginfo_t *info, void *context)
{
    if (number != SIGSYS || !syscall_filter_on_signal(info, context))
        signal_dispatch(number, info, context, false);
}
