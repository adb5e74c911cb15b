/* Functions whose constants or types differ from Linux's. */
#include <cheriintrin.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <time.h>

#include "purecap/musl/cheribsd/errors.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define TICKS_PER_SECOND 128
#define FREEBSD_ACCESS_MODE 3

static int invalid(void)
{
    errno = EINVAL;
    return -1;
}

/* Older start-up code registers the loader's function for destructors, which this one lacks. */
int cheribsd_atexit(void (*function)(void))
{
    return cheri_tag_get(function) ? atexit(function) : 0;
}

int cheribsd_open(const char *path, int flags, ...)
{
    static const int pairs[][2] = {{0x4, O_NONBLOCK},    {0x8, O_APPEND},    {0x80, O_SYNC},
                                   {0x100, O_NOFOLLOW},  {0x200, O_CREAT},   {0x400, O_TRUNC},
                                   {0x800, O_EXCL},      {0x8000, O_NOCTTY}, {0x20000, O_DIRECTORY},
                                   {0x100000, O_CLOEXEC}};
    int known = FREEBSD_ACCESS_MODE, translated = flags & FREEBSD_ACCESS_MODE;
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        known |= pairs[i][0];
        translated |= flags & pairs[i][0] ? pairs[i][1] : 0;
    }
    va_list list;
    va_start(list, flags);
    int mode = translated & O_CREAT ? va_arg(list, int) : 0;
    va_end(list);
    return flags & ~known ? invalid() : open(path, translated, mode);
}

int cheribsd_clock_gettime(int clock, struct timespec *time)
{
    switch (clock) {
    case 0:  /* REALTIME, */
    case 9:  /* precise */
    case 10: /* and fast. */
        return clock_gettime(CLOCK_REALTIME, time);
    case 4:  /* MONOTONIC, */
    case 11: /* precise */
    case 12: /* and fast; */
    case 5:  /* UPTIME, */
    case 7:  /* precise */
    case 8:  /* and fast. */
        return clock_gettime(CLOCK_MONOTONIC, time);
    case 2:  /* PROF, */
    case 14: /* THREAD_CPUTIME_ID */
    case 15: /* and PROCESS_CPUTIME_ID. */
        return clock_gettime(CLOCK_PROCESS_CPUTIME_ID, time);
    default:
        return invalid();
    }
}

int cheribsd_clock(void)
{
    clock_t used = clock();
    return used < 0 ? -1 : used * TICKS_PER_SECOND / CLOCKS_PER_SEC;
}

static int has_same_number(int number)
{
    return number >= SIGHUP && number <= SIGTERM && number != SIGBUS && number != SIGUSR1 &&
           number != SIGUSR2;
}

void (*cheribsd_signal(int number, void (*handler)(int)))(int)
{
    return has_same_number(number) ? signal(number, handler) : (invalid(), SIG_ERR);
}

int cheribsd_raise(int number)
{
    return has_same_number(number) ? raise(number) : invalid();
}

/* There is one thread. A mutex is a pointer, which here says only whether it is held. */
static const char held;

int cheribsd_pthread_create(void)
{
    return freebsd_error_number(EAGAIN);
}

int cheribsd_pthread_mutex_init(const void **mutex, const void *attributes)
{
    *mutex = NULL;
    return 0;
}

int cheribsd_pthread_mutex_destroy(const void **mutex)
{
    return *mutex == &held ? EBUSY : 0;
}

int cheribsd_pthread_mutex_trylock(const void **mutex)
{
    if (*mutex == &held)
        return EBUSY;
    *mutex = &held;
    return 0;
}

int cheribsd_pthread_mutex_lock(const void **mutex)
{
    return cheribsd_pthread_mutex_trylock(mutex) ? freebsd_error_number(EDEADLK) : 0;
}

int cheribsd_pthread_mutex_unlock(const void **mutex)
{
    return *mutex == &held ? cheribsd_pthread_mutex_init(mutex, NULL) : EPERM;
}
