/* Searching a LIST of disjoint, sorted structures that start with a 64-bit `start` and `end`. */
#ifndef CHERITREE_RANGES_H
#define CHERITREE_RANGES_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

static inline size_t ranges_ended_by(const void *items, size_t count, size_t size, uint64_t address)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (((const uint64_t *)((const char *)items + middle * size))[1] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#define list_end(list) ((list)->items + (list)->count)

/* It may be the list's end. */
#define first_ending_after(list, address)                                                          \
    ((list)->items + ranges_ended_by((list)->items, (list)->count, sizeof *(list)->items, address))

#define range_at(list, address)                                                                    \
    ({                                                                                             \
        __typeof__(&*(list)->items) next_ = first_ending_after(list, address);                     \
        next_ != list_end(list) && next_->start <= (address) ? next_ : NULL;                       \
    })

/* For qsort: by start, and the longer first. */
static inline int compare_ranges(const void *left, const void *right)
{
    const uint64_t *a = left, *b = right;
    return a[0] != b[0] ? (a[0] > b[0]) - (a[0] < b[0]) : (a[1] < b[1]) - (a[1] > b[1]);
}

#define list_sort_by(list, compare)                                                                \
    ((list)->count ? qsort((list)->items, (list)->count, sizeof *(list)->items, compare) : (void)0)

#endif
