/*
 * Addresses for what must grow in place: the heap, and the tables that are read with no lock. They
 * are not reserved, which would count against RLIMIT_AS. They lie where the kernel maps nothing
 * unasked, and are mapped piece by piece. A program may still ask for some, and then keeps them.
 */
#ifndef CORE_SET_ASIDE_H
#define CORE_SET_ASIDE_H

#include "base/sys.h"

#define ZONE_BITS 38
#define ZONE_BYTES (1UL << ZONE_BITS)
/* The last zone holds the tables, and the others are the heap's. */
#define SET_ASIDE_BYTES (116 * ZONE_BYTES)

uintptr_t set_aside_start(void);

static inline bool set_aside_overlaps(uintptr_t start, size_t size)
{
    uintptr_t low = set_aside_start();
    return start < low ? size > low - start : start - low < SET_ASIDE_BYTES;
}

/*
 * Maps zeroed pages with the trusted key. `flags` are mmap's, besides those for anonymous memory at
 * a fixed address. Returns 0 or a negated errno, which is EEXIST if something is there already.
 */
long set_aside_map(uintptr_t start, size_t size, int flags);

struct growing_table {
    uintptr_t start;
    size_t size;
};

/*
 * Makes the first `size` bytes usable, up to a GiB. Returns the table's address, which never
 * changes, or NULL if there is no memory. Each table needs a lock of its owner's.
 */
void *table_grow(struct growing_table *table, size_t size);
/* The same, but a lack of memory ends the process. */
void *table_make_room(struct growing_table *table, size_t size, const char *item);

#endif
