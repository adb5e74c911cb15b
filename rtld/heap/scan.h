/* Pins each freed block that a word of memory points into. Other threads must be stopped. */
#ifndef HEAP_SCAN_H
#define HEAP_SCAN_H

#include "base/sys.h"

/* Around all the rest. scan_end returns false if something may have been missed. */
void scan_begin(void);
bool scan_end(void);

/* Pages that cannot be read are passed over. */
void scan_range(uintptr_t low, uintptr_t high);
/* Whole pages, without bringing in those that were never used. Returns the bytes that it read. */
size_t scan_touched(uintptr_t low, uintptr_t high);

/* For a fault. Does not return if it is a scan's. */
void scan_recover(uintptr_t address, const ucontext_t *interrupted);

#endif
