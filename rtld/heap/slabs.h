/* Blocks that wait in quarantine once freed. Allocating and freeing one seldom takes the lock. */
#ifndef HEAP_SLABS_H
#define HEAP_SLABS_H

#include "rtld/blocks/pool.h"

/* Bytes of slots: all but the unused, and those freed since the last sweep. Both lag a little. */
extern size_t slabs_held_bytes, slabs_freed_bytes;

/* `size` is below LARGEST_SLAB_SLOT, and `alignment` at most a page. NULL if there is no memory. */
void *slab_allocate(size_t size, size_t alignment, uint32_t site);
/* Returns false if another thread has freed it meanwhile. */
bool slab_free(const struct block *block, uint32_t site);

/*
 * Under `confined` or `private` with no --heap, whether a freed block may be reused unswept. A slot
 * stays in its region, so a stale pointer to it reaches nothing that its holder could not already.
 * The C runtime's blocks hold function pointers, and still wait.
 */
bool slab_needs_no_sweep(const struct pool *pool, union record record);

/* Lets the condemned blocks among these slots be used again. Reports a write to any freed one. */
void slabs_release(struct pool *pool, size_t first, size_t end);

#endif
