#include "launch/tunables.h"

#include <limits.h>

#include "base/text.h"

static unsigned digit_value(char digit)
{
    if (digit >= '0' && digit <= '9')
        return (unsigned)(digit - '0');
    return (digit | ' ') >= 'a' ? (unsigned)((digit | ' ') - 'a' + 10) : UINT_MAX;
}

/* Like strtoul with base 0. */
static unsigned long read_number(const char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    bool is_negative = *text == '-';
    text += is_negative || *text == '+';
    unsigned base = text[0] != '0' ? 10 : (text[1] | ' ') == 'x' ? 16 : 8;
    unsigned long value = 0;
    for (text += base == 16 ? 2 : 0; digit_value(*text) < base; text++)
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit_value(*text), &value))
            return ULONG_MAX;
    return is_negative ? -value : value;
}

struct tunable tunable_read(char *const *environment, const char *name)
{
    struct tunable tunable = {0};
    /* The loader reads each variable of that name. */
    for (; environment && *environment; environment++) {
        const char *list = text_after(*environment, TUNABLES_PREFIX);
        for (const char *at = list; at && *at; at++) {
            if ((at != list && at[-1] != ':') || !text_after(at, name))
                continue;
            tunable.last = read_number(text_after(at, name));
            tunable.largest = tunable.last > tunable.largest ? tunable.last : tunable.largest;
        }
    }
    return tunable;
}
