#ifndef POLICY_UTF8_H
#define POLICY_UTF8_H

#include <stddef.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static inline int policy_utf8_continues(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* The length of the character that starts a NUL-terminated text, or 0 if it is not UTF-8. */
static inline size_t policy_utf8_length(const char *text)
{
    unsigned char lead = text[0];
    if (lead < 0x80)
        return 1;
    if (lead < 0xc2 || lead > 0xf4)
        return 0;
    /* These bounds leave out overlong forms, surrogates and whatever lies past U+10FFFF. */
    unsigned char low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    unsigned char high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    if ((unsigned char)text[1] < low || (unsigned char)text[1] > high)
        return 0;
    size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    for (size_t i = 2; i < length; i++)
        if (!policy_utf8_continues(text[i]))
            return 0;
    return length;
}

#endif
