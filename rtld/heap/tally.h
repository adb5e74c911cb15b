/* The heap's figures for --stats. Sizes are those of the memory that blocks take up. */
#ifndef HEAP_TALLY_H
#define HEAP_TALLY_H

#include "rtld/core/stats.h"

void tally_count(uint64_t allocations, uint64_t frees, size_t taken, size_t returned);
void tally_sweep(void);
/* Only with --stats. */
void tally_pause(uint64_t nanoseconds);

static inline void tally_allocation(size_t size)
{
    if (stats_are_on)
        tally_count(1, 0, size, 0);
}

/* A block in quarantine returns nothing until it is released. */
static inline void tally_free(size_t returned)
{
    if (stats_are_on)
        tally_count(0, 1, 0, returned);
}

static inline void tally_release(size_t size)
{
    if (stats_are_on)
        tally_count(0, 0, 0, size);
}

static inline void tally_resize(size_t from, size_t to)
{
    if (stats_are_on)
        tally_count(0, 0, to, from);
}

#endif
