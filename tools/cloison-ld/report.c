#include "tools/cloison-ld/report.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "policy/files/memory.h"

static bool failed, warnings_are_fatal;

static void write_line(const char *level, const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    /* A name from a file must not act on the terminal. */
    for (char *at = policy_checked(text); *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = '?';
    fprintf(stderr, "cloison-ld: %s%s\n", level, text);
    free(text);
}

#define WRITE_LINE(level, format)                                                                  \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        write_line(level, format, arguments);                                                      \
        va_end(arguments);                                                                         \
    } while (0)

void report_note(const char *format, ...)
{
    WRITE_LINE("", format);
}

void make_warnings_fatal(void)
{
    warnings_are_fatal = true;
}

void report_warning(const char *format, ...)
{
    WRITE_LINE(warnings_are_fatal ? "error: " : "warning: ", format);
    failed |= warnings_are_fatal;
}

void report_error(const char *format, ...)
{
    WRITE_LINE("error: ", format);
    failed = true;
}

void stop_on_errors(void)
{
    if (failed)
        exit(EXIT_FAILURE);
}

void fatal(const char *format, ...)
{
    WRITE_LINE("error: ", format);
    exit(EXIT_FAILURE);
}
