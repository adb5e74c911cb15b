/* The heap's addresses: one reservation, cut into regions. The first is for colors, the rest pools.
 */
#ifndef HEAP_SPACE_H
#define HEAP_SPACE_H

#include "base/sys.h"

#define REGION_BITS 38
#define REGION_BYTES (1UL << REGION_BITS)
#define SLAB_POOL_COUNT 88
#define PAGED_POOL_COUNT 26
#define POOL_COUNT (SLAB_POOL_COUNT + PAGED_POOL_COUNT)
#define SPACE_BYTES ((1 + POOL_COUNT) * REGION_BYTES)

extern uintptr_t space_start;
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

#endif
