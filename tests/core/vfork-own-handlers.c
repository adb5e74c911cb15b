#include "tests/support/harness.h"

#if IN_MAIN
static volatile long handled;

static void parents_handler(UNUSED int number, UNUSED siginfo_t *info, UNUSED void *context)
{
    handled = one_add(handled, 1);
}

static void childs_handler(UNUSED int number, UNUSED siginfo_t *info, UNUSED void *context)
{
    handled += 100;
}

int main(void)
{
    handle(SIGUSR1, parents_handler, 0);
    pid_t child = vfork();
    if (child == 0) {
        handle(SIGUSR1, childs_handler, 0);
        kill(getpid(), SIGUSR1);
        signal(SIGUSR1, SIG_DFL);
        sigset_t all;
        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, NULL);
        _exit(0);
    }
    CHECK(wait_for(child) == 0 && handled == 100 && !is_blocked(SIGUSR1));
    raise(SIGUSR1);
    CHECK(handled == 101);
}
#endif
