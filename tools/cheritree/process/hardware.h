/* What the hardware lets a compartment touch, whatever pointers it holds. */
#ifndef CHERITREE_HARDWARE_H
#define CHERITREE_HARDWARE_H

#include "tools/cheritree/process/layout.h"

/* Pages that the runtime has given to the program under protection keys. */
struct keyed_range {
    uint64_t start, end;
    /* The address of each compartment's level of access to these pages; 0 if they have no owner. */
    uint64_t levels;
    uint16_t owner;
};
typedef LIST(struct keyed_range) keyed_list;

/* Sorted; empty without keys. */
keyed_list hardware_keyed_ranges(const struct runtime *runtime);

/* Fills in `pages`, `hardware` and what explains them, for the snapshot's `from`. */
void hardware_reach(struct snapshot *snapshot, struct layout *layout);

#endif
