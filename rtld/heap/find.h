#ifndef HEAP_FIND_H
#define HEAP_FIND_H

#include "rtld/heap/colors.h"
#include "rtld/heap/pool.h"

/* The live or freed block in whose slot or on whose color an address lies. Takes no lock. */
static inline __attribute__((always_inline)) bool block_find(uintptr_t address, struct block *block)
{
    size_t offset = address - space_start, region = offset >> REGION_BITS;
    if (region - 1 < POOL_COUNT) {
        struct pool *pool = &pools[region - 1];
        size_t slot = pool_slot(pool, address);
        if (slot >= pool->used)
            return false;
        *block = pool_block(pool, slot);
    } else if (offset / PAGE_BYTES < colors_in_reach) {
        *block = colored_block(offset / PAGE_BYTES);
    } else {
        return false;
    }
    return block->seen.state != BLOCK_UNUSED;
}

#endif
