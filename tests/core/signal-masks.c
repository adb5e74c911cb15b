#include "tests/support/harness.h"

#if IN_MAIN
static volatile long received, depth;

static void on_queued(UNUSED int number, siginfo_t *info, UNUSED void *context)
{
    CHECK(through_both(twice, info->si_value.sival_int) == 2 * received++);
}

static long raise_again(long number)
{
    return ++depth < 5 ? raise((int)number) : 0;
}

static void on_nested(int number, UNUSED siginfo_t *info, UNUSED void *context)
{
    long before = depth;
    CHECK(through_both(raise_again, number) == 0 && depth == 5 && before < 5);
}

static long use_masks(UNUSED long unused)
{
    sigset_t all, before, found;
    sigfillset(&all);
    CHECK(sigprocmask(SIG_SETMASK, &all, &before) == 0);
    for (int number = 1; number < 32; number++)
        CHECK(is_blocked(number) == (number != SIGKILL && number != SIGSTOP));
    for (int value = 0; value < 5; value++)
        CHECK(sigqueue(getpid(), SIGRTMIN, (union sigval){.sival_int = value}) == 0);
    CHECK(raise(SIGUSR2) == 0 && received == 0);
    CHECK(sigpending(&found) == 0 && sigismember(&found, SIGRTMIN));

    found = all;
    sigdelset(&found, SIGRTMIN);
    CHECK(sigsuspend(&found) == -1 && errno == EINTR && received == 1 && is_blocked(SIGRTMIN));
    int number;
    CHECK(sigwait(&found, &number) == 0 && number == SIGUSR2);
    CHECK(sigprocmask(SIG_SETMASK, &before, NULL) == 0 && received == 5);
    return raise(SIGUSR1);
}

int main(void)
{
    handle(SIGRTMIN, on_queued, 0);
    handle(SIGUSR1, on_nested, SA_NODEFER);
    CHECK(through_both(use_masks, 0) == 0 && depth == 5);
}
#endif
