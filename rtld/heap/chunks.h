/* Under protection keys, a slab pool is cut into chunks of whole pages, each for one region. */
#ifndef HEAP_CHUNKS_H
#define HEAP_CHUNKS_H

#include "rtld/blocks/pool.h"
#include "rtld/heap/lock.h"

/* Before the first block of a region. It may be repeated. */
void chunks_add_region(uint32_t region);

/* The slots that a region's threads try next in a pool. */
union slot_range *chunks_range(uint32_t region, size_t pool_index);

/*
 * Returns the region's next unused slots in the pool, at most `count`; none if there is no memory.
 * This and the next need the heap's lock.
 */
union slot_range chunks_take(uint32_t region, struct pool *pool, uint32_t count);
/* After a sweep. */
void chunks_rewind(void);

#endif
