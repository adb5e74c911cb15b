/* Blocks on private pages of their own. Freeing one returns the memory and retracts the pages. */
#ifndef HEAP_PAGED_H
#define HEAP_PAGED_H

#include "rtld/blocks/pool.h"

extern size_t paged_live_count, paged_live_bytes;
/* The addresses that have been freed since a sweep last began. */
extern size_t paged_retired_bytes;

/* `size` and `alignment` are below LARGEST_SLOT. NULL if there is no memory. */
void *paged_allocate(size_t size, size_t alignment, uint32_t site);
/* Returns false if another thread has freed it meanwhile. */
bool paged_free(const struct block *block, uint32_t site);
/* Records a new size if that belongs in the same pool, and sets `capacity` to what is mapped. */
bool paged_resize(struct block *block, size_t size, uint32_t site);

/* Lets the condemned blocks among these slots be used again. */
void paged_release(struct pool *pool, size_t first, size_t end);

#endif
