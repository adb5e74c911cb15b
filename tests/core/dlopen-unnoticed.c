#include "tests/support/harness.h"

#if IN_PLUGIN
long plugin_answer(long value)
{
    return value + 2;
}
#endif

#if IN_MAIN
static int lowest_free_descriptor(void)
{
    int descriptor = dup(STDERR_FILENO);
    CHECK(close(descriptor) == 0);
    return descriptor;
}

int main(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    int descriptor = lowest_free_descriptor();
    callback_fn *answer = look_up(open_plugin(), "plugin_answer");
    CHECK(answer(40) == 42 && lowest_free_descriptor() == descriptor);
    CHECK(sigpending(&signals) == 0 && !sigismember(&signals, SIGCHLD));
    CHECK(waitpid(-1, NULL, WNOHANG | __WALL) == -1 && errno == ECHILD);
}
#endif
