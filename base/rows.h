/* Searching an array of structures that start with a uint32_t key and are sorted by it. */
#ifndef BASE_ROWS_H
#define BASE_ROWS_H

#include <stddef.h>
#include <stdint.h>

/* The last row whose key is at most `key`, or NULL. */
static inline void *row_at_or_before(const void *rows, size_t count, size_t row_size, uint64_t key)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (*(const uint32_t *)((const char *)rows + middle * row_size) <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? (char *)rows + (low - 1) * row_size : NULL;
}

#endif
