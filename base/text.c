#include "base/text.h"

#include <stdint.h>
#include <string.h>

#include "base/sys.h"

struct sink {
    char *next;
    char *last; /* Kept for the NUL. */
    bool fits;
};

static void put_text(struct sink *sink, const char *text, size_t limit)
{
    for (; limit > 0 && *text; limit--) {
        if (sink->next == sink->last) {
            sink->fits = false;
            return;
        }
        *sink->next++ = *text++;
    }
}

static void put_number(struct sink *sink, unsigned long value, unsigned radix)
{
    char digits[24];
    char *first = digits + sizeof digits;
    do {
        *--first = "0123456789abcdef"[value % radix];
        value /= radix;
    } while (value);
    put_text(sink, first, (size_t)(digits + sizeof digits - first));
}

bool text_vformat(char *buffer, size_t size, const char *format, va_list arguments)
{
    struct sink sink = {buffer, buffer + size - 1, true};
    while (*format) {
        const char *rest;
        if ((rest = text_after(format, "%s"))) {
            put_text(&sink, va_arg(arguments, const char *), SIZE_MAX);
        } else if ((rest = text_after(format, "%.*s"))) {
            size_t limit = (size_t)va_arg(arguments, int);
            put_text(&sink, va_arg(arguments, const char *), limit);
        } else if ((rest = text_after(format, "%d"))) {
            long value = va_arg(arguments, int);
            put_text(&sink, "-", value < 0);
            put_number(&sink, (unsigned long)(value < 0 ? -value : value), 10);
        } else if ((rest = text_after(format, "%u"))) {
            put_number(&sink, va_arg(arguments, unsigned), 10);
        } else if ((rest = text_after(format, "%lu"))) {
            put_number(&sink, va_arg(arguments, unsigned long), 10);
        } else if ((rest = text_after(format, "%lx"))) {
            put_number(&sink, va_arg(arguments, unsigned long), 16);
        } else {
            put_text(&sink, format, 1);
            rest = format + 1;
        }
        format = rest;
    }
    *sink.next = '\0';
    return sink.fits;
}

bool text_format(char *buffer, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    bool fits = text_vformat(buffer, size, format, arguments);
    va_end(arguments);
    return fits;
}

static unsigned digit_value(char digit)
{
    if (digit >= '0' && digit <= '9')
        return (unsigned)(digit - '0');
    return (digit | ' ') >= 'a' ? (unsigned)((digit | ' ') - 'a' + 10) : UINT32_MAX;
}

unsigned long text_take_number(const char **text, unsigned base)
{
    unsigned long value = 0;
    for (unsigned digit; (digit = digit_value(**text)) < base; ++*text)
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit, &value))
            value = ~0UL;
    return value;
}

unsigned long text_number(const char *digits)
{
    return text_take_number(&digits, 10);
}

const char *text_error(long error)
{
    return error == -EFILTERED                 ? "The program's seccomp filter forbids it"
           : error < 0 && error > -ERROR_COUNT ? error_texts[-error]
                                               : "The kernel refused";
}

size_t text_vformat_line(char line[LINE_BYTES], const char *prefix, const char *format,
                         va_list arguments)
{
    text_format(line, LINE_BYTES, "%s", prefix);
    size_t length = strlen(line);
    text_vformat(line + length, LINE_BYTES - length, format, arguments);
    for (; line[length]; length++)
        if ((unsigned char)line[length] < ' ')
            line[length] = '?';
    line[length] = '\n';
    return length + 1;
}

void (*text_copy_message)(const char *line, size_t length, bool is_refusal);

static void write_line(int fd, const char *prefix, const char *format, va_list arguments,
                       bool is_refusal)
{
    char line[LINE_BYTES];
    size_t length = text_vformat_line(line, prefix, format, arguments);
    if (text_copy_message)
        text_copy_message(line, length, is_refusal);
    while (sys(write, fd, line, length) == -EINTR)
        continue;
}

void text_write_line(int fd, const char *prefix, const char *format, va_list arguments)
{
    write_line(fd, prefix, format, arguments, false);
}

__attribute__((weak)) const char message_prefix[] = "cloison: ";

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_write_line(2, message_prefix, format, arguments);
    va_end(arguments);
}

void refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(2, message_prefix, format, arguments, true);
    va_end(arguments);
    sys_exit(EXIT_CLOISON_FAILED);
}
