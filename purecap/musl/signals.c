/* Signals that a program sends itself, and the loader's timer. */
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "ksigaction.h"
#include "pthread_impl.h"
#include "purecap/musl/loader.h"

#define BIT(signal) (1UL << ((signal)-1))
#define UNSTOPPABLE (BIT(SIGKILL) | BIT(SIGSTOP))
#define HARMLESS (BIT(SIGCHLD) | BIT(SIGCONT) | BIT(SIGURG) | BIT(SIGWINCH))
#define MICROSECONDS 1000000

static struct k_sigaction actions[_NSIG];
static volatile unsigned long blocked;
static volatile char is_pending[_NSIG];
static char has_timer;

static void deliver(int signal);

static void set_mask(unsigned long mask)
{
    blocked = mask & ~UNSTOPPABLE;
    for (int signal = 1; signal < _NSIG; signal++)
        if (is_pending[signal] && !(blocked & BIT(signal)))
            deliver(signal);
}

static void deliver(int signal)
{
    struct k_sigaction action = actions[signal];
    unsigned long before = blocked, during;
    is_pending[signal] = (before & BIT(signal)) != 0;
    if (is_pending[signal] || action.handler == SIG_IGN ||
        (action.handler == SIG_DFL && (HARMLESS & BIT(signal))))
        return;
    if (action.handler == SIG_DFL)
        loader_die(signal);
    memcpy(&during, action.mask, sizeof during);
    blocked |= during | (action.flags & SA_NODEFER ? 0 : BIT(signal));
    if (action.flags & SA_RESETHAND)
        actions[signal].handler = SIG_DFL;
    if (action.flags & SA_SIGINFO)
        ((void (*)(int, siginfo_t *, void *))action.handler)(
            signal, &(siginfo_t){.si_signo = signal}, NULL);
    else
        action.handler(signal);
    set_mask(before);
}

static long set_action(unsigned long signal, const struct k_sigaction *action,
                       struct k_sigaction *old)
{
    if (signal - 1 >= _NSIG - 1 || (action && (UNSTOPPABLE & BIT(signal))))
        return -EINVAL;
    if (old)
        *old = actions[signal];
    if (action)
        actions[signal] = *action;
    return 0;
}

static long change_mask(int how, const unsigned long *mask, unsigned long *old)
{
    unsigned long before = blocked, given = mask ? *mask : 0;
    if (old)
        *old = before;
    if (mask)
        set_mask(how == SIG_BLOCK ? before | given : how == SIG_UNBLOCK ? before & ~given : given);
    return 0;
}

static unsigned long in_microseconds(struct timeval time)
{
    return time.tv_sec * MICROSECONDS + time.tv_usec;
}

/* The loader does not tell how much time was left. */
static long set_timer(int kind, const struct itimerval *timer, struct itimerval *old)
{
    unsigned long first = in_microseconds(timer->it_value),
                  interval = in_microseconds(timer->it_interval);
    if (kind != ITIMER_REAL || (first | interval) > UINT32_MAX)
        return -EINVAL;
    if (old)
        *old = (struct itimerval){0};
    has_timer = first != 0;
    loader_signal(SIGALRM, deliver);
    return loader_alarm(first, interval);
}

void signal_start_child(void)
{
    if (has_timer)
        set_timer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    for (int signal = 1; signal < _NSIG; signal++)
        is_pending[signal] = 0;
}

long signal_call(long number, uintptr_t a, uintptr_t b, uintptr_t c)
{
    switch (number) {
    case SYS_rt_sigaction:
        return set_action(a, (const void *)b, (void *)c);
    case SYS_rt_sigprocmask:
        return change_mask(a, (const void *)b, (void *)c);
    case SYS_setitimer:
        return set_timer(a, (const void *)b, (void *)c);
    case SYS_kill:
        if ((int)a != getpid())
            return -EPERM;
        /* Falls through. */
    case SYS_tkill:
        if (b >= _NSIG)
            return -EINVAL;
        if (b)
            deliver(b);
        return 0;
    default:
        return -ENOSYS;
    }
}

struct __jmp_buf_tag *__sigsetjmp_mask(sigjmp_buf buffer, int saves_mask)
{
    buffer->__fl = saves_mask;
    buffer->__ss[0] = blocked;
    return buffer;
}

void siglongjmp(sigjmp_buf buffer, int value)
{
    if (buffer->__fl)
        set_mask(buffer->__ss[0]);
    longjmp(buffer, value);
}
