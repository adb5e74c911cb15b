/* The routines that a compiler may call even in freestanding code, for programs with no libc. */
#include <stddef.h>
#include <stdint.h>

/* Only aligned words are used, as a CHERI target's memory takes no others. */
typedef uint64_t __attribute__((may_alias)) word;

void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    char *next = to, *end = next + size;
    const char *source = from;
    if (((uintptr_t)to | (uintptr_t)from) % sizeof(word) == 0)
        for (char *last = end - size % sizeof(word); next < last; next += sizeof(word)) {
            *(word *)next = *(const word *)source;
            source += sizeof(word);
        }
    while (next < end)
        *next++ = *source++;
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    char *next = to, *end = next + size;
    if ((uintptr_t)to % sizeof(word) == 0)
        for (char *last = end - size % sizeof(word); next < last; next += sizeof(word))
            *(word *)next = (unsigned char)byte * (UINT64_MAX / UINT8_MAX);
    while (next < end)
        *next++ = (char)byte;
    return to;
}

int memcmp(const void *left, const void *right, size_t size)
{
    const unsigned char *a = left, *b = right;
    for (size_t i = 0; i < size; i++)
        if (a[i] != b[i])
            return a[i] - b[i];
    return 0;
}

size_t strlen(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

int strcmp(const char *left, const char *right)
{
    while (*left && *left == *right)
        left++, right++;
    return (unsigned char)*left - (unsigned char)*right;
}
