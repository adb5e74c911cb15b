#include "tests/heap/churn.h"

#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <time.h>

#define WAIT_MS 200
#define TIMED_CALLS 5
#define CALLS 11

static int pipe_ends[2], timed_out;
static volatile bool is_released;

static void wait_for_time(long which)
{
    struct timespec relative = {0, WAIT_MS * 1000000L}, start, end;
    struct timeval interval = {0, WAIT_MS * 1000L};
    sem_t never;
    sem_init(&never, 0, 0);
    clock_gettime(CLOCK_MONOTONIC, &start);
    struct timespec deadline = {start.tv_sec + 1, start.tv_nsec};
    CHECK(which != 0 || nanosleep(&relative, NULL) == 0);
    CHECK(which != 1 || poll(NULL, 0, WAIT_MS) == 0);
    CHECK(which != 2 || select(0, NULL, NULL, NULL, &interval) == 0);
    CHECK(which != 3 || syscall(SYS_nanosleep, &relative, NULL) == 0);
    CHECK(which != 4 || (sem_clockwait(&never, CLOCK_MONOTONIC, &deadline) && errno == ETIMEDOUT));
    clock_gettime(CLOCK_MONOTONIC, &end);
    CHECK((end.tv_sec - start.tv_sec) * 1000 + (end.tv_nsec - start.tv_nsec) / 1000000 >=
          WAIT_MS - 1);
    __atomic_add_fetch(&timed_out, 1, __ATOMIC_RELAXED);
}

static void wait_for_signal(long which)
{
    char byte;
    int number;
    sigset_t all, others;
    struct epoll_event event;
    sigfillset(&all);
    others = all;
    sigdelset(&others, SIGUSR1);
    pthread_sigmask(SIG_SETMASK, which < 2 ? &all : &others, NULL);
    CHECK(which != 0 || (sigwait(&all, &number) == 0 && number == SIGUSR1));
    CHECK(which != 1 || (sigsuspend(&others) && errno == EINTR));
    CHECK(which != 2 || (pause() && errno == EINTR));
    CHECK(which != 3 || (read(pipe_ends[0], &byte, 1) < 0 && errno == EINTR));
    CHECK(which != 4 || (epoll_wait(epoll_create1(0), &event, 1, -1) < 0 && errno == EINTR));
    CHECK(which != 5 || sleep(1000) > 0);
    CHECK(is_released);
}

static void *make_call(void *which)
{
    if ((long)which < TIMED_CALLS)
        wait_for_time((long)which);
    else
        wait_for_signal((long)which - TIMED_CALLS);
    return NULL;
}

static void *wait_for_ever(void *argument)
{
    pause();
    return argument;
}

static void ignore(UNUSED int number)
{
}

int main(void)
{
    struct sigaction interrupt = {.sa_handler = ignore};
    sigaction(SIGUSR1, &interrupt, NULL);
    CHECK(pipe(pipe_ends) == 0);
    pthread_t threads[CALLS], cancelled = run_thread(wait_for_ever, NULL);
    for (long i = 0; i < CALLS; i++)
        threads[i] = run_thread(make_call, (void *)i);
    // A wait that started afresh at each sweep would never end.
    while (__atomic_load_n(&timed_out, __ATOMIC_RELAXED) < TIMED_CALLS)
        churn(1);
    is_released = true;
    for (long i = 0; i < CALLS; i++) {
        if (i >= TIMED_CALLS)
            pthread_kill(threads[i], SIGUSR1);
        pthread_join(threads[i], NULL);
    }
    void *result;
    pthread_cancel(cancelled);
    CHECK(pthread_join(cancelled, &result) == 0 && result == PTHREAD_CANCELED);
    puts("ok");
}
