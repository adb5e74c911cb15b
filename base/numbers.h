#ifndef BASE_NUMBERS_H
#define BASE_NUMBERS_H

#include <stdbool.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline uintptr_t align_down(uintptr_t value, uintptr_t alignment)
{
    return value & -alignment;
}

static inline uintptr_t align_up(uintptr_t value, uintptr_t alignment)
{
    return align_down(value + alignment - 1, alignment);
}

static inline uintptr_t least(uintptr_t a, uintptr_t b)
{
    return a < b ? a : b;
}

static inline uintptr_t greatest(uintptr_t a, uintptr_t b)
{
    return a > b ? a : b;
}

static inline bool lies_within(uint64_t offset, uint64_t size, uint64_t whole)
{
    return offset <= whole && size <= whole - offset;
}

#endif
