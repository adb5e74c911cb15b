/* Changes what is mapped at the heap's addresses. */
#ifndef HEAP_SPACE_H
#define HEAP_SPACE_H

#include "rtld/blocks/pool.h"

/* From here on a mapping costs less than the page tables that guards would fill. */
#define VACATED_SLOT_BYTES (2UL << 20)

/* Whether the kernel can retract a shared page without adding a mapping. */
extern bool space_has_guards;
/* RLIMIT_AS, as last seen. */
extern size_t space_limit;

void space_start_using(void);

/* Lets mapped pages be read and written. */
bool space_open(uintptr_t start, size_t size);
/* Drops whatever is mapped there, page tables included. */
bool space_vacate(uintptr_t start, size_t size);

/* Makes any access to these pages fault. Their memory is kept only if it is shared. */
bool space_retract(uintptr_t start, size_t size);
bool space_restore(uintptr_t start, size_t size);

/* Whether each slot is mapped only while it holds a live block. */
static inline bool pool_is_vacated(const struct pool *pool)
{
    return pool->is_paged && (!space_has_guards || pool->slot_size >= VACATED_SLOT_BYTES);
}

void pools_start(void);
/* Raises `used` by up to `count`. Returns false if there is no room at all. Needs the lock. */
bool pool_grow(struct pool *pool, uint32_t count);

#endif
