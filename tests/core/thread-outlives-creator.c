#include <sched.h>
#include <semaphore.h>

#include "tests/support/harness.h"

#if IN_MAIN
static sem_t is_done;

static long pass_on(long left)
{
    CHECK(pthread_detach(pthread_self()) == 0);
    if (one_add(left, -1) > 0)
        start_thread(pass_on, left - 1);
    else
        sem_post(&is_done);
    return 0;
}

int main(void)
{
    /* On one processor, and with no preemption at a wake-up, a creator mostly ends first. */
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    sem_init(&is_done, 0, 0);
    start_thread(pass_on, 200);
    CHECK(sem_wait(&is_done) == 0);
}
#endif
