#ifndef BASE_NUMBERS_H
#define BASE_NUMBERS_H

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

#endif
