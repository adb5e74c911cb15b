/* Keeps the program's view of signal actions and masks apart from the kernel's. */
#include "libc-hooks/overflow.h"
#include "libc-hooks/signal_stack.h"
#include "libc-hooks/signals.h"
#include "rtld/core/lock.h"
#include "rtld/core/memory.h"
#include "rtld/core/rights.h"
#include "rtld/core/stats.h"
#include "rtld/core/syscall_filter.h"
#include "rtld/heap/heap.h"
#include "rtld/keys/cage_calls.h"
#include "trampolines/access.h"

#define MASK_BYTES sizeof(uint64_t)

uint64_t signals_for_reports;
bool signals_expect_traps;
static struct signal_actions first_actions;

uintptr_t signal_entry(void)
{
    return keys_are_on ? (uintptr_t)arch_signal_entry : (uintptr_t)signal_handler;
}

static bool kills_by_default(int number)
{
    const uint64_t others = signal_bit(SIGCHLD) | signal_bit(SIGCONT) | signal_bit(SIGURG) |
                            signal_bit(SIGWINCH) | signal_bit(SIGTSTP) | signal_bit(SIGTTIN) |
                            signal_bit(SIGTTOU) | signal_bit(SIGSTOP) | signal_bit(SIGKILL);
    return !(others & signal_bit(number));
}

static bool is_reserved(int number)
{
    return RESERVED_SIGNALS & signal_bit(number);
}

/*
 * With --stats, the report must be written before a signal ends the process. With protection keys,
 * a thread must have all rights by then, or its core file would lack the others' memory.
 */
static bool is_wanted_by_default(int number)
{
    return is_reserved(number) || number == SIGSEGV || heap_wants_signal(number) ||
           (stats_are_on && kills_by_default(number)) ||
           (keys_are_on && (number == SIGABRT || number == SIGFPE || number == SIGQUIT));
}

static struct kernel_sigaction for_kernel(int number, struct kernel_sigaction action)
{
    bool is_default = action.handler == (uintptr_t)SIG_DFL;
    if (is_default || action.handler == (uintptr_t)SIG_IGN) {
        if (is_default ? !is_wanted_by_default(number) : !is_reserved(number))
            return action;
        /* All is blocked, or a handler of the program's could follow ours onto the spare stack. */
        action = (struct kernel_sigaction){.flags = SA_ONSTACK | SA_RESTART | KERNEL_SA_RESTORER,
                                           .mask = ~0ULL,
                                           .restorer = (uintptr_t)arch_signal_return};
    }
    action.handler = signal_entry();
    action.flags |= SA_SIGINFO;
    if (keys_are_on) {
        action.flags |= SA_ONSTACK | KERNEL_SA_RESTORER;
        action.flags &= ~(unsigned long)SA_NODEFER;
        action.mask = ~0ULL;
    }
    if (number == SIGSYS || keys_are_on)
        action.restorer = (uintptr_t)arch_signal_return;
    if (is_wanted_by_default(number))
        action.flags &= ~(unsigned long)SA_RESETHAND;
    return action;
}

static long query(const struct thread *thread, int number, struct kernel_sigaction *action)
{
    *action = (struct kernel_sigaction){0};
    long error = sys(rt_sigaction, number, NULL, action, MASK_BYTES);
    if (!error && action->handler == signal_entry())
        *action = thread->actions->of[number];
    return error;
}

/* `mark` says whose call a seccomp filter is to take it for. */
static long install(struct thread *thread, int number, struct kernel_sigaction action, long mark)
{
    action.mask &= ~(signal_bit(SIGKILL) | signal_bit(SIGSTOP));
    struct kernel_sigaction real = for_kernel(number, action), was = thread->actions->of[number];
    /* A signal that is on its way to our handler still finds the action that it was sent to. */
    if (real.handler == signal_entry())
        thread->actions->of[number] = action;
    long error =
        arch_marked_syscall(mark, SYS_rt_sigaction, number, (long)&real, 0, MASK_BYTES, 0, 0);
    if (error)
        thread->actions->of[number] = was;
    return error;
}

long hook_sigaction(const struct registers *registers)
{
    int number = (int)syscall_argument(registers, 0);
    const struct kernel_sigaction *wanted = (const void *)syscall_argument(registers, 1);
    struct kernel_sigaction *answer = (void *)syscall_argument(registers, 2), previous;
    if (number < 1 || number > SIGNAL_COUNT || syscall_argument(registers, 3) != MASK_BYTES ||
        (wanted && !memory_is_readable((uintptr_t)wanted)))
        return syscall_perform(registers);
    rights_require((uintptr_t)answer, sizeof *answer, true);
    struct thread *thread = thread_self();
    uint64_t mask = wanted ? runtime_lock() : 0;
    long error = query(thread, number, &previous);
    if (wanted) {
        overflow_note_action(thread, number, wanted);
        error = error ? error : install(thread, number, *wanted, MARK_OF_LOCKED_CALL);
        if (!error)
            thread->actions->installers[number] = context_current()->role;
        access_note_displaced_handler(previous.handler);
        runtime_unlock(mask);
    }
    /* The kernel writes there first, so that a bad address is still its error. */
    if (!error && (answer || !wanted))
        error = wanted ? sys(rt_sigaction, number, NULL, answer, MASK_BYTES)
                       : syscall_perform(registers);
    if (!error && answer)
        *answer = previous;
    return error;
}

void signals_reset_if_asked(struct thread *thread, int number)
{
    struct kernel_sigaction action = thread->actions->of[number];
    if (!(action.flags & SA_RESETHAND) || !is_wanted_by_default(number))
        return;
    action.handler = (uintptr_t)SIG_DFL;
    uint64_t mask = runtime_lock();
    install(thread, number, action, MARK_OF_OWN_CALL);
    runtime_unlock(mask);
}

long signals_set_mask(struct thread *thread, int how, const uint64_t *set, uint64_t *previous)
{
    uint64_t was_blocked = thread->blocked_in_name, real_previous = 0;
    /* One that is pending is delivered during the call, and must by then count as unblocked. */
    if (was_blocked && set && how != SIG_BLOCK && memory_is_readable((uintptr_t)set))
        thread->blocked_in_name &= how == SIG_SETMASK ? *set : ~*set;
    long error = sys_for_program(rt_sigprocmask, how, set, &real_previous, MASK_BYTES);
    if (error) {
        thread->blocked_in_name = was_blocked;
        return error;
    }
    if (set && how != SIG_UNBLOCK && (*set & RESERVED_SIGNALS)) {
        thread->blocked_in_name |= *set & RESERVED_SIGNALS;
        sys_mask_signals(SIG_UNBLOCK, *set & RESERVED_SIGNALS);
    }
    if (previous)
        *previous = real_previous | was_blocked;
    return 0;
}

long hook_sigprocmask(const struct registers *registers)
{
    if (syscall_argument(registers, 3) != MASK_BYTES)
        return syscall_perform(registers);
    rights_require(syscall_argument(registers, 1), MASK_BYTES, false);
    caged_require_buffer(syscall_argument(registers, 2), MASK_BYTES);
    return signals_set_mask(thread_self(), (int)syscall_argument(registers, 0),
                            (const uint64_t *)syscall_argument(registers, 1),
                            (uint64_t *)syscall_argument(registers, 2));
}

static bool is_ignored_in_name(const struct thread *thread, int number)
{
    return is_reserved(number) && thread->actions->of[number].handler == (uintptr_t)SIG_IGN;
}

void signals_install_own(struct thread *thread)
{
    struct kernel_sigaction action;
    for (int number = 1; number <= SIGNAL_COUNT; number++) {
        if (!is_wanted_by_default(number) || query(thread, number, &action) != 0)
            continue;
        if (is_ignored_in_name(thread, number))
            action.handler = (uintptr_t)SIG_IGN;
        install(thread, number, action, MARK_OF_OWN_CALL);
    }
}

void signals_take_over(struct thread *thread)
{
    signals_install_own(thread);
    thread->blocked_in_name = sys_mask_signals(SIG_BLOCK, 0) & RESERVED_SIGNALS;
    if (thread->blocked_in_name)
        sys_mask_signals(SIG_UNBLOCK, RESERVED_SIGNALS);
}

void signals_start(void)
{
    thread_self()->actions = &first_actions;
    signals_for_reports =
        (heap_is_on() ? signal_bit(SIGSEGV) : 0) | (keys_are_on ? signal_bit(SIGTRAP) : 0);
    signal_stack_start(thread_self());
    signals_take_over(thread_self());
    overflow_start_thread(thread_self());
}

void signals_before_exec(const struct thread *thread)
{
    sys_mask_signals(SIG_BLOCK, thread->blocked_in_name);
    for (int number = 1; number <= SIGNAL_COUNT; number++)
        if (is_ignored_in_name(thread, number))
            sys_set_disposition(number, SIG_IGN);
}
