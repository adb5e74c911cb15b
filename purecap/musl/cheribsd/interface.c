/*
 * What differs for programs that were built for CheriBSD. These definitions come before musl's in
 * the link, and exports.map lists all that such a program may use.
 */
#include <cheriintrin.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "stdio_impl.h"

#define TICKS_PER_SECOND 128
#define NANOSECONDS 1000000000

enum {
    BSD_CLOCK_REALTIME = 0,
    BSD_CLOCK_MONOTONIC = 4,
    BSD_CLOCK_THREAD = 14,
    BSD_CLOCK_PROCESS = 15,
};

int __cxa_atexit(void (*function)(void *), void *argument, void *object);

FILE *__stdinp = stdin, *__stdoutp = stdout, *__stderrp = stderr;

/* While this is set, the macros of its <stdio.h> call functions, and do not look inside a FILE. */
int __isthreaded = 1;

int *__error(void)
{
    return &errno;
}

clock_t clock(void)
{
    struct timespec time;
    if (__clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time) != 0)
        return -1;
    return time.tv_sec * TICKS_PER_SECOND + time.tv_nsec * TICKS_PER_SECOND / NANOSECONDS;
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    switch (clock) {
    case BSD_CLOCK_REALTIME:
        return __clock_gettime(CLOCK_REALTIME, time);
    case BSD_CLOCK_MONOTONIC:
        return __clock_gettime(CLOCK_MONOTONIC, time);
    case BSD_CLOCK_THREAD:
    case BSD_CLOCK_PROCESS:
        return __clock_gettime(CLOCK_PROCESS_CPUTIME_ID, time);
    default:
        errno = EINVAL;
        return -1;
    }
}

/* Older start-up code registers the loader's function for destructors, which here is only an
 * address. */
int atexit(void (*function)(void))
{
    return cheri_tag_get(function) ? __cxa_atexit((void (*)(void *))function, NULL, NULL) : 0;
}

_Noreturn void __assert(const char *function, const char *file, int line, const char *expression)
{
    fprintf(stderr, "Assertion failed: (%s), function %s, file %s, line %d.\n", expression,
            function, file, line);
    abort();
}
