/*
 * A sweep stops every thread, reads all memory and registers, and lets the freed blocks that
 * nothing points into be used again. The caller holds the heap's lock.
 */
#ifndef HEAP_SWEEP_H
#define HEAP_SWEEP_H

#include <stdbool.h>

/* Returns false, having released nothing, if it could not see everything. */
bool sweep(void);
void sweep_if_quarantine_is_full(void);

#endif
