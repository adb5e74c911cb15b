/*
 * Where a thread looks for unused slots with open records (rtld/blocks/open_records.h). The hints
 * lie in memory that every compartment can write, so a slot is taken only if the trusted table puts
 * it in the right region, and its record says that it is unused.
 */
#ifndef HEAP_HINTS_H
#define HEAP_HINTS_H

#include "rtld/blocks/pool.h"

/* One word, so that threads which share it never see half of each of two. */
union slot_range {
    struct {
        uint32_t next, end;
    };
    uint64_t all;
};

#define MOST_RECENT_SLOTS 29
/* Regions that come later than this many keep their records closed. */
#define HINT_ROWS 128

struct slot_hints {
    union slot_range range;
    uint32_t recent_count, recent[MOST_RECENT_SLOTS]; /* Freed by this thread; the newest last. */
};

struct heap_hints {
    /* Bytes freed, less those taken from `recent`, that slabs_held_bytes does not know of yet. */
    long freed_bytes;
    _Alignas(64) struct slot_hints rows[HINT_ROWS][OPEN_POOL_COUNT];
};

#endif
