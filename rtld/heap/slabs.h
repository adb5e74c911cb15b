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

/* Lets the condemned blocks among these slots be used again. Reports a write to any freed one,
 * and gives idle memory back to the kernel. */
void slabs_release(struct pool *pool, size_t first, size_t end);

#endif
