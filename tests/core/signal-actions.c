#include "tests/support/harness.h"

#include <sys/syscall.h>

#if IN_MAIN
static volatile long calls, own_is_blocked, other_is_blocked;

static void record(int number)
{
    calls = one_add(calls, 1);
    own_is_blocked = is_blocked(number);
    other_is_blocked = is_blocked(SIGUSR2);
}

static void install_and_raise(int flags, bool blocks_other)
{
    struct sigaction action = {.sa_handler = record, .sa_flags = flags}, found;
    if (blocks_other)
        sigaddset(&action.sa_mask, SIGUSR2);
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && sigaction(SIGUSR1, NULL, &found) == 0);
    CHECK(found.sa_handler == record && sigismember(&found.sa_mask, SIGUSR2) == blocks_other);
    CHECK(!sigismember(&found.sa_mask, SIGTERM));
    printf("flags %#x read back as %#x\n", flags, found.sa_flags);
    CHECK(raise(SIGUSR1) == 0);
    CHECK(own_is_blocked == !(flags & SA_NODEFER) && other_is_blocked == blocks_other);
    CHECK(!is_blocked(SIGUSR1) && !is_blocked(SIGUSR2));
    CHECK(signal(SIGUSR1, SIG_DFL) == (flags & SA_RESETHAND ? SIG_DFL : record));
}

static void use_system_call(void)
{
    struct {
        void (*handler)(int);
        unsigned long flags, restorer, mask;
    } action;
    CHECK(signal(SIGUSR1, record) == SIG_DFL);
    CHECK(syscall(SYS_rt_sigaction, SIGUSR1, NULL, &action, 8) == 0 && action.handler == record);
    CHECK(syscall(SYS_rt_sigaction, SIGHUP, &action, NULL, 8) == 0 && raise(SIGHUP) == 0);
    CHECK(syscall(SYS_rt_sigaction, SIGHUP, &action, NULL, 7) == -1 && errno == EINVAL);
    CHECK(syscall(SYS_rt_sigaction, SIGHUP, 8, NULL, 8) == -1 && errno == EFAULT);
    CHECK(syscall(SYS_rt_sigaction, 1000, &action, NULL, 8) == -1 && errno == EINVAL);
}

int main(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction found;
        if (sigaction(number, NULL, &found) == 0)
            CHECK(found.sa_handler == SIG_DFL || found.sa_handler == SIG_IGN);
    }
    install_and_raise(0, false);
    install_and_raise(SA_RESTART | SA_ONSTACK, true);
    install_and_raise(SA_NODEFER, false);
    install_and_raise(SA_RESETHAND, true);
    use_system_call();
    CHECK(signal(SIGKILL, record) == SIG_ERR && errno == EINVAL);
    CHECK(signal(SIGUSR1, SIG_IGN) == record && raise(SIGUSR1) == 0 && calls == 5);
}
#endif
