/* Spares each condemned block that a word of memory points into. */
#ifndef HEAP_SCAN_H
#define HEAP_SCAN_H

#include "rtld/blocks/pool.h"

#define PAGEMAP_PATH "/proc/thread-self/pagemap"

/* Around each pause. scan_end returns false if something may have been missed. */
void scan_begin(void);
bool scan_end(void);

/* Reading stops where it would pass so many more bytes. Returns the count since the last call. */
size_t scan_allow(size_t bytes);
bool scan_is_spent(void);

/* Passes over the pages that cannot be read, and returns false if there were any. */
bool scan_range(uintptr_t low, uintptr_t high);
/* In a pause. Whole pages, without bringing in those that were never used. */
void scan_touched(uintptr_t low, uintptr_t high);
/* In a pause. The live blocks among some pages of a pool's slots. */
void scan_slots(const struct pool *pool, uintptr_t low, uintptr_t high);

/* For a fault. Does not return if it is a scan's. */
void scan_recover(uintptr_t address, const ucontext_t *interrupted);

#endif
