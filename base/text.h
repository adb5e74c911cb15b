/* Text and messages without the C library. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* The statuses of env(1). */
enum {
    EXIT_CLOISON_FAILED = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
};

/* Knows %s, %.*s, %d, %u, %lu and %lx. Cuts the text short and returns false if it does not fit. */
bool text_format(char *buffer, size_t size, const char *format, ...) PRINTF_LIKE(3);
bool text_vformat(char *buffer, size_t size, const char *format, va_list arguments);

/* What a filter of the program's answers to a marked call (libc-hooks/seccomp.c). */
#define EFILTERED 4094 /* It does not allow this call of the runtime's. */
#define EUNLOCK 4093   /* It would kill or trap: make the call again with no lock held. */

/* What follows `prefix` in `text`, or NULL. */
static inline const char *text_after(const char *text, const char *prefix)
{
    while (*prefix)
        if (*text++ != *prefix++)
            return NULL;
    return text;
}

/* Where `part` first starts in `text`, or else where that ends. */
static inline const char *text_find(const char *text, const char *part)
{
    while (*text && !text_after(text, part))
        text++;
    return text;
}

static inline const char *text_file_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/')
            name = path + 1;
    return name;
}

/* Moves `*text` past the digits. A number that is too large becomes the largest. */
unsigned long text_take_number(const char **text, unsigned base);
unsigned long text_number(const char *digits);
/* What strerror says, from base/print_errors.c. */
#define ERROR_COUNT 134
extern const char error_texts[ERROR_COUNT][64];
/* Describes a negated errno. */
const char *text_error(long error);

#define LINE_BYTES 1536

/* Returns the length, with the newline. Control characters, which a name may hold, become '?'. */
size_t text_vformat_line(char line[LINE_BYTES], const char *prefix, const char *format,
                         va_list arguments);
/* Such a line, in one write. */
void text_write_line(int fd, const char *prefix, const char *format, va_list arguments);

/* If it is set, it gets each line that text_write_line writes. */
extern void (*text_copy_message)(const char *line, size_t length, bool is_refusal);

/* "cloison: ", unless a tool defines its own. */
extern const char message_prefix[];
/* A line on standard error that starts with that. */
void say(const char *format, ...) PRINTF_LIKE(1);
/* Says why Cloison cannot go on, and exits with EXIT_CLOISON_FAILED. */
_Noreturn void refuse(const char *format, ...) PRINTF_LIKE(1);

#endif
