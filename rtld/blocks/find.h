#ifndef BLOCKS_FIND_H
#define BLOCKS_FIND_H

#include "rtld/blocks/color.h"
#include "rtld/blocks/sites.h"

/* The live or freed block in whose slot or on whose color an address lies. Takes no lock. */
static inline __attribute__((always_inline)) bool block_find(uintptr_t address, struct block *block)
{
    size_t offset = address - space_start, zone = offset >> ZONE_BITS;
    if (zone - 1 < POOL_COUNT) {
        struct pool *pool = &pools[zone - 1];
        size_t slot = pool_slot(pool, address);
        if (slot >= pool->used)
            return false;
        *block = pool_block(pool, slot);
    } else if (offset / PAGE_BYTES < colors_in_reach) {
        *block = colored_block(offset / PAGE_BYTES);
    } else {
        return false;
    }
    return block->seen.state != BLOCK_UNUSED || block->seen.freed;
}

struct block_origin {
    uintptr_t start, site;
    size_t size;
    const struct compartment *allocator;
};

/* Returns false if the address is in no block. */
bool block_origin_of(uintptr_t address, struct block_origin *origin);

#endif
