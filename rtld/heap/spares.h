/*
 * A few freed paged blocks that need no sweep (chunks.h) keep their memory for the next block of
 * their region, which would otherwise fault it all in again. All of this needs the heap's lock.
 */
#ifndef HEAP_SPARES_H
#define HEAP_SPARES_H

#include "rtld/blocks/pool.h"

/* Zeroes a block that is being freed, and keeps it. Returns false if it is not of that kind. */
bool spares_keep(const struct block *block);
/* These two forget the block that they give. Returns false if there is none. */
bool spares_take(const struct pool *pool, uint32_t region, struct block *block);
/* The oldest, while too much is kept or `is_forced`. */
bool spares_take_excess(bool is_forced, struct block *block);

#endif
