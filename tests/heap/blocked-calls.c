#include "tests/heap/churn.h"

#include <fcntl.h>
#include <linux/aio_abi.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>

#define WAIT_MS 200
#define TIMED_CALLS 17
#define CALLS (TIMED_CALLS + 6)
#define TRANSFER_BYTES (4 * MIB)
#define EARLY_SWEEPS 5

static int pipe_ends[2], finished;
static volatile bool is_released;

// No unwind table describes this, so the runtime does not see the call.
long unseen_nanosleep(const struct timespec *time, void *left);
__asm__(".text; unseen_nanosleep: mov $35, %eax; syscall; ret");

static long inline_epoll_wait(long fd, struct epoll_event *event)
{
    register long timeout __asm__("r10") = WAIT_MS;
    long result = SYS_epoll_wait;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(fd), "S"(event), "d"(1), "r"(timeout)
                     : "rcx", "r11", "memory");
    return result;
}

static bool socket_times_out(int option)
{
    static char bytes[TRANSFER_BYTES];
    int ends[2];
    struct timeval interval = {0, WAIT_MS * 1000L};
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    CHECK(setsockopt(ends[0], SOL_SOCKET, option, &interval, sizeof interval) == 0);
    while (send(ends[0], bytes, sizeof bytes, MSG_DONTWAIT) > 0)
        ;
    return (option == SO_RCVTIMEO ? read(ends[0], bytes, 1) : write(ends[0], bytes, 1)) < 0 &&
           errno == EAGAIN;
}

static bool semaphore_times_out(const struct timespec *relative)
{
    int set = semget(IPC_PRIVATE, 1, 0600);
    bool times_out =
        semtimedop(set, &(struct sembuf){.sem_op = -1}, 1, relative) && errno == EAGAIN;
    semctl(set, 0, IPC_RMID);
    return times_out;
}

static bool events_time_out(const struct timespec *relative)
{
    aio_context_t context = 0;
    struct io_event event;
    if (syscall(SYS_io_setup, 1, &context) != 0)
        return nanosleep(relative, NULL) == 0;
    return syscall(SYS_io_getevents, context, 1, 1, &event, relative) == 0;
}

// Go and others block every signal by the system call, even those that glibc keeps for itself.
static bool deaf_waits_time_out(bool awaits_signals)
{
    const uint64_t all = ~0ULL, none = 0;
    const struct timespec moment = {0, 1000000};
    struct epoll_event event;
    bool time_out = syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all) == 0;
    for (int fd = epoll_create1(0), i = 0; time_out && i < WAIT_MS; i++) {
        for (volatile int work = 0; work < 100000; work++)
            ;
        time_out = awaits_signals
                       ? syscall(SYS_rt_sigtimedwait, &all, NULL, &moment, 8) < 0 && errno == EAGAIN
                       : syscall(SYS_epoll_pwait, fd, &event, 1, 1, &none, 8) == 0;
    }
    return time_out;
}

static void wait_for_time(long which)
{
    struct timespec relative = {0, WAIT_MS * 1000000L}, start, end;
    struct timeval interval = {0, WAIT_MS * 1000L};
    struct epoll_event event;
    sigset_t none;
    sem_t never;
    sigemptyset(&none);
    sem_init(&never, 0, 0);
    clock_gettime(CLOCK_MONOTONIC, &start);
    struct timespec deadline = {start.tv_sec + 1, start.tv_nsec};
    CHECK(which != 0 || nanosleep(&relative, NULL) == 0);
    CHECK(which != 1 || poll(NULL, 0, WAIT_MS) == 0);
    CHECK(which != 2 || select(0, NULL, NULL, NULL, &interval) == 0);
    CHECK(which != 3 || syscall(SYS_nanosleep, &relative, NULL) == 0);
    CHECK(which != 4 || (sem_clockwait(&never, CLOCK_MONOTONIC, &deadline) && errno == ETIMEDOUT));
    CHECK(which != 5 || epoll_wait(epoll_create1(0), &event, 1, WAIT_MS) == 0);
    CHECK(which != 6 || epoll_pwait(epoll_create1(0), &event, 1, WAIT_MS, &none) == 0);
    CHECK(which != 7 || (sigtimedwait(&none, NULL, &relative) < 0 && errno == EAGAIN));
    CHECK(which != 8 || semaphore_times_out(&relative));
    CHECK(which != 9 || socket_times_out(SO_RCVTIMEO));
    CHECK(which != 10 || socket_times_out(SO_SNDTIMEO));
    CHECK(which != 11 || events_time_out(&relative));
    CHECK(which != 12 || inline_epoll_wait(epoll_create1(0), &event) == 0);
    CHECK(which != 13 || unseen_nanosleep(&relative, NULL) == 0);
    // Many short waits, so that some start just as a sweep does.
    for (int fd = epoll_create1(0), i = 0; which == 14 && i < WAIT_MS; i++)
        CHECK(epoll_wait(fd, &event, 1, 1) == 0);
    CHECK(which < 15 || deaf_waits_time_out(which == 15));
    clock_gettime(CLOCK_MONOTONIC, &end);
    // A socket's timeout counts in the kernel's ticks.
    CHECK((end.tv_sec - start.tv_sec) * 1000 + (end.tv_nsec - start.tv_nsec) / 1000000 >=
          WAIT_MS - 10);
    __atomic_add_fetch(&finished, 1, __ATOMIC_RELAXED);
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

static void *write_all(void *fd)
{
    CHECK(write(*(int *)fd, calloc(1, TRANSFER_BYTES), TRANSFER_BYTES) == TRANSFER_BYTES);
    return NULL;
}

static void *receive_all(void *fd)
{
    CHECK(recv(*(int *)fd, malloc(2), 2, MSG_WAITALL) == 2);
    return NULL;
}

// Each has done a part of its work when the sweeps come.
static void transfer_whole(void)
{
    int piped[2], paired[2];
    char bytes[4 * KIB];
    CHECK(pipe(piped) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, paired) == 0);
    CHECK(write(paired[1], "a", 1) == 1);
    pthread_t writer = run_thread(write_all, &piped[1]), reader = run_thread(receive_all, paired);
    for (long left = TRANSFER_BYTES; left; left -= read(piped[0], bytes, sizeof bytes))
        if (left > TRANSFER_BYTES - EARLY_SWEEPS * (long)sizeof bytes)
            churn(1);
    CHECK(write(paired[1], "b", 1) == 1);
    pthread_join(writer, NULL);
    pthread_join(reader, NULL);
}

int main(void)
{
    // While a process has one thread, the runtime lets calls of a number that it has seen go by.
    CHECK(epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, 0) == 0);
    transfer_whole();
    struct sigaction interrupt = {.sa_handler = ignore};
    sigaction(SIGUSR1, &interrupt, NULL);
    CHECK(pipe(pipe_ends) == 0);
    pthread_t threads[CALLS], cancelled = run_thread(wait_for_ever, NULL);
    for (long i = 0; i < CALLS; i++)
        threads[i] = run_thread(make_call, (void *)i);
    // A wait that started afresh at each sweep would never end.
    while (__atomic_load_n(&finished, __ATOMIC_RELAXED) < TIMED_CALLS)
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
