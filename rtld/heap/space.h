/* Reserves the heap's addresses, and changes what is mapped there. */
#ifndef HEAP_SPACE_H
#define HEAP_SPACE_H

#include "rtld/blocks/pool.h"

/* Whether the kernel can retract a shared page without adding a mapping. */
extern bool space_has_guards;

void space_reserve(void);

/* Makes reserved addresses usable. */
bool space_commit(uintptr_t start, size_t size);
/* Drops whatever is mapped there, page tables included, and leaves the addresses reserved. */
bool space_vacate(uintptr_t start, size_t size);

/* Makes any access to these pages fault. Their memory is kept only if it is shared. */
bool space_retract(uintptr_t start, size_t size);
bool space_restore(uintptr_t start, size_t size);

void pools_start(void);
/* Raises `used` by up to `count`. Returns false if there is no room at all. Needs the lock. */
bool pool_grow(struct pool *pool, uint32_t count);

#endif
