#include "tests/support/harness.h"

#include <semaphore.h>

#if IN_MAIN
static sem_t has_started;
static long cleanups;

static void clean_up(UNUSED void *unused)
{
    cleanups = two_add(cleanups, 1);
}

static NOINLINE void cross_forever(void)
{
    // The first round binds the calls, which may take the loader's locks.
    through_both(twice, 1);
    sem_post(&has_started);
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (;;)
        CHECK(through_both(twice, 2) == 4);
}

static long body(UNUSED long unused)
{
    pthread_cleanup_push(clean_up, NULL);
    cross_forever();
    pthread_cleanup_pop(0);
    return 0;
}

int main(void)
{
    sem_init(&has_started, 0, 0);
    for (long round = 1; round <= 200; round++) {
        pthread_t thread = start_thread(body, 0);
        sem_wait(&has_started);
        usleep(100);
        CHECK(pthread_cancel(thread) == 0 && join_thread(thread) == (long)PTHREAD_CANCELED);
        CHECK(cleanups == round);
    }
}
#endif
