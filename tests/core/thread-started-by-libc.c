#include "tests/support/harness.h"

#include <aio.h>
#include <fcntl.h>
#include <semaphore.h>
#include <threads.h>
#include <time.h>

#if IN_MAIN
static sem_t has_run;
static pid_t first_thread;

static void notify(union sigval value)
{
    CHECK(gettid() != first_thread && stacks_are_separate() == under_cloison());
    CHECK(through_both(twice, value.sival_int) == 42);
    sem_post(&has_run);
}

static int standard_thread(UNUSED void *unused)
{
    notify((union sigval){.sival_int = 21});
    thrd_exit(9);
}

int main(void)
{
    first_thread = gettid();
    sem_init(&has_run, 0, 0);
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD, .sigev_notify_function = notify, .sigev_value.sival_int = 21};
    timer_t timer;
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    char byte;
    struct aiocb request = {.aio_fildes = open("/dev/zero", O_RDONLY),
                            .aio_buf = &byte,
                            .aio_nbytes = 1,
                            .aio_sigevent = event};
    for (int round = 0; round < 3; round++) {
        CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL) == 0);
        CHECK(sem_wait(&has_run) == 0);
        CHECK(aio_read(&request) == 0 && sem_wait(&has_run) == 0 && aio_return(&request) == 1);
    }
    thrd_t thread;
    int result;
    CHECK(thrd_create(&thread, standard_thread, NULL) == thrd_success);
    CHECK(thrd_join(thread, &result) == thrd_success && result == 9);
}
#endif
