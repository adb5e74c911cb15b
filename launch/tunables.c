#include "launch/tunables.h"

#include <limits.h>

#include "base/text.h"

/* Like strtoul with base 0. */
static unsigned long read_number(const char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    bool is_negative = *text == '-';
    text += is_negative || *text == '+';
    unsigned base = text[0] != '0' ? 10 : (text[1] | ' ') == 'x' ? 16 : 8;
    text += base == 16 ? 2 : 0;
    unsigned long value = text_take_number(&text, base);
    return is_negative && value != ULONG_MAX ? -value : value;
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
