#include "tests/support/harness.h"

#if IN_MAIN
static volatile bool is_done;

static void ignore(UNUSED int number, UNUSED siginfo_t *info, UNUSED void *context)
{
}

static long cross(long value)
{
    handle(SIGUSR1, ignore, 0);
    return through_both(twice, value);
}

static long keep_busy(UNUSED long unused)
{
    do
        CHECK(join_thread(start_thread(cross, 1)) == 2);
    while (!is_done);
    return 0;
}

int main(void)
{
    pthread_t neighbour = start_thread(keep_busy, 0);
    for (int round = 0; round < 100; round++) {
        pid_t child = fork();
        if (child == 0) {
            // A lock that was held at the fork would stop the child for ever.
            alarm(60);
            _exit((int)join_thread(start_thread(cross, 21)));
        }
        CHECK(wait_for(child) == 42);
    }
    is_done = true;
    join_thread(neighbour);
}
#endif
