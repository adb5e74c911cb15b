#include "tests/support/harness.h"

#define PAIRS 32

pthread_t one_start(callback_fn *callback);

#if IN_ONE
static void *body(void *callback)
{
    return (void *)(((callback_fn *)callback)(two_add(1, 1)) + 1);
}

pthread_t one_start(callback_fn *callback)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, callback) == 0);
    return thread;
}
#endif

#if IN_MAIN
static pthread_barrier_t all_started;

static long work(long seed)
{
    pthread_barrier_wait(&all_started);
    for (long i = 0; i < 2000; i++)
        CHECK(through_both(twice, seed + i) == 2 * (seed + i));
    return seed;
}

static long start_partner(long seed)
{
    pthread_t partner = one_start(work);
    return work(seed) + join_thread(partner);
}

int main(void)
{
    pthread_t threads[PAIRS];
    pthread_barrier_init(&all_started, NULL, 2 * PAIRS);
    for (long i = 0; i < PAIRS; i++)
        threads[i] = start_thread(start_partner, i << 20);
    for (long i = 0; i < PAIRS; i++)
        CHECK(join_thread(threads[i]) == (i << 20) + 3);
}
#endif
