#include "purecap/musl/cheribsd/errors.h"

#include <err.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Up to ERANGE, only EAGAIN has another number. These are the others that the library can give. */
static const struct {
    int in_linux, in_freebsd;
} numbers[] = {
    {EDEADLK, 11}, {EAGAIN, 35},       {ENOTSUP, 45},   {ECONNRESET, 54}, {ETIMEDOUT, 60},
    {ELOOP, 62},   {ENAMETOOLONG, 63}, {ENOTEMPTY, 66}, {EDQUOT, 69},     {ESTALE, 70},
    {ENOLCK, 77},  {ENOSYS, 78},       {EOVERFLOW, 84}, {EILSEQ, 86},
};

int freebsd_error_number(int linux_number)
{
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (numbers[i].in_linux == linux_number)
            return numbers[i].in_freebsd;
    return linux_number <= ERANGE ? linux_number : EIO;
}

/* -1, which has no text, if there is none. */
static int linux_error_number(int freebsd_number)
{
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (numbers[i].in_freebsd == freebsd_number)
            return numbers[i].in_linux;
    return freebsd_number <= ERANGE ? freebsd_number : -1;
}

/* Each use of errno calls this. Clearing musl's own lets it tell when that is set again. */
int *cheribsd___error(void)
{
    static int number;
    if (errno)
        number = freebsd_error_number(errno);
    errno = 0;
    return &number;
}

char *cheribsd_strerror(int number)
{
    return strerror(linux_error_number(number));
}

int cheribsd_strerror_r(int number, char *text, size_t size)
{
    return strerror_r(linux_error_number(number), text, size);
}

/* Gives musl the program's errno, for a function that prints it. */
static void lend_errno(void)
{
    errno = linux_error_number(*cheribsd___error());
}

void cheribsd_perror(const char *text)
{
    lend_errno();
    perror(text);
    errno = 0;
}

void cheribsd_vwarn(const char *format, va_list list)
{
    lend_errno();
    vwarn(format, list);
    errno = 0;
}

void cheribsd_warn(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    cheribsd_vwarn(format, list);
    va_end(list);
}

void cheribsd_err(int status, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    cheribsd_vwarn(format, list);
    va_end(list);
    exit(status);
}

void cheribsd___assert(const char *function, const char *file, int line, const char *claim)
{
    fprintf(stderr, "Assertion failed: (%s), function %s, file %s, line %d.\n", claim,
            function ?: "?", file, line);
    abort();
}
