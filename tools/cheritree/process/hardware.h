/* What the hardware lets a compartment touch, whatever pointers it holds. */
#ifndef CHERITREE_HARDWARE_H
#define CHERITREE_HARDWARE_H

#include "tools/cheritree/process/runtime.h"

/* Pages that have an owner under protection keys. */
struct keyed_range {
    uint64_t start, end;
    uint64_t levels; /* The address of each compartment's level of access to these pages. */
    uint16_t owner;
};
typedef LIST(struct keyed_range) keyed_list;

/* Sorted; empty without keys. */
keyed_list hardware_keyed_ranges(const struct runtime *runtime);

/* Fills in `hardware` and `hardware_rule`, for the snapshot's `from`. */
void hardware_reach(struct snapshot *snapshot, const struct runtime *runtime);

#endif
