#include "rtld/heap/interrupted.h"

#include <time.h>

enum sequel {
    FAILS,         /* The time left is lost. SIGSTOP makes these fail too, so callers expect it. */
    CONTINUES,     /* The kernel remembers the deadline, until the handler returns. */
    REPEATS,       /* It has no relative timeout, or has written back what is left. */
    REPEATS_LATER, /* Likewise, but it sets a signal mask, so it must be made from the program. */
};

static struct call_place place_of(ucontext_t *context)
{
    return (struct call_place){*ucontext_pc(context), ucontext_sp(context)};
}

static bool is_same(struct call_place one, struct call_place other)
{
    return one.pc == other.pc && one.sp == other.sp;
}

/* The file holds "running", or the call's number, its arguments, the stack pointer and the pc. */
void interrupted_note_call(struct heap_thread *thread)
{
    char text[256] = {0};
    text_format(text, sizeof text, "/proc/self/task/%d/syscall", thread->tid);
    int fd = sys_open(text, O_RDONLY);
    long length = sys(read, fd, text, sizeof text - 1);
    sys(close, fd);
    thread->blocked_at = (struct call_place){0};
    if (length <= 0 || text[0] < '0' || text[0] > '9')
        return;
    thread->blocked_in = (long)text_number(text);
    for (const char *at = text; *at;)
        if (*at++ == 'x')
            thread->blocked_at =
                (struct call_place){text_take_number(&at, 16), thread->blocked_at.pc};
}

void interrupted_note_signal(struct heap_thread *self, ucontext_t *interrupted)
{
    if (ucontext_call_was_interrupted(interrupted))
        self->last_interrupted = place_of(interrupted);
}

static enum sequel sequel_of(long number, const ucontext_t *call)
{
    switch (number) {
    case SYS_clock_nanosleep:
        return ucontext_syscall_argument(call, 1) & TIMER_ABSTIME ? REPEATS : CONTINUES;
    case SYS_nanosleep:
    case SYS_poll:
    case SYS_futex:
    case SYS_restart_syscall:
        return CONTINUES;
    case SYS_pause:
    case SYS_select:
    case SYS_msgrcv:
    case SYS_msgsnd:
    case SYS_semop:
        return REPEATS;
    case SYS_rt_sigsuspend:
        return REPEATS_LATER;
    case SYS_ppoll:
        return ucontext_syscall_argument(call, 3) ? REPEATS_LATER : REPEATS;
    case SYS_pselect6: {
        const uintptr_t *mask = (const uintptr_t *)ucontext_syscall_argument(call, 5);
        return mask && *mask ? REPEATS_LATER : REPEATS;
    }
    case SYS_epoll_wait:
        return (int)ucontext_syscall_argument(call, 3) < 0 ? REPEATS : FAILS;
    case SYS_epoll_pwait:
        if ((int)ucontext_syscall_argument(call, 3) >= 0)
            return FAILS;
        return ucontext_syscall_argument(call, 4) ? REPEATS_LATER : REPEATS;
    case SYS_rt_sigtimedwait:
        return ucontext_syscall_argument(call, 2) ? FAILS : REPEATS;
    case SYS_semtimedop:
        return ucontext_syscall_argument(call, 3) ? FAILS : REPEATS;
    default:
        return FAILS;
    }
}

/* A signal of the program's ends the wait, and is delivered once the handler has returned. */
static long wait_in_handler(struct heap_thread *self, long number, const ucontext_t *call)
{
    self->cancellation = (struct cancellation){0};
    self->is_finishing_call = true;
    sys_mask_signals(SIG_SETMASK, call->uc_sigmask.__val[0]);
    long result = arch_cancellable_call(&self->cancellation, number, call);
    sys_mask_signals(SIG_SETMASK, ~0ULL);
    self->is_finishing_call = false;
    return result;
}

void interrupted_finish_call(struct heap_thread *self, ucontext_t *interrupted)
{
    struct call_place place = place_of(interrupted);
    bool may_be_programs = is_same(place, self->last_interrupted);
    self->last_interrupted = (struct call_place){0};
    if (!ucontext_call_was_interrupted(interrupted) || may_be_programs)
        return;
    long number =
        is_same(place, self->blocked_at) ? self->blocked_in : arch_syscall_number_before(place.pc);
    enum sequel sequel = sequel_of(number, interrupted);
    if (sequel == REPEATS_LATER)
        ucontext_repeat_call(interrupted, number);
    else if (sequel != FAILS)
        *ucontext_result(interrupted) =
            wait_in_handler(self, sequel == CONTINUES ? SYS_restart_syscall : number, interrupted);
}
