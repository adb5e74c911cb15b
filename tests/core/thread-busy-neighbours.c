#include "tests/support/harness.h"

#if IN_MAIN
static pthread_barrier_t all_started;

static long cross_forever(long seed)
{
    // The process may end before this thread runs again, and a policy may be learned from that run.
    through_both(twice, seed);
    pthread_barrier_wait(&all_started);
    for (;; seed++)
        CHECK(through_both(twice, seed) == 2 * seed);
}

static long finish(long status)
{
    for (int i = 0; i < 100; i++)
        CHECK(setgid(getgid()) == 0);
    exit((int)status);
}

int main(void)
{
    pthread_barrier_init(&all_started, NULL, 2);
    start_thread(cross_forever, 0);
    pthread_barrier_wait(&all_started);
    through_both(finish, 3);
}
#endif
