/* What the hardware lets a compartment touch, whatever pointers it holds. */
#ifndef CHERITREE_HARDWARE_H
#define CHERITREE_HARDWARE_H

#include "tools/cheritree/process/runtime.h"

/* Fills in `hardware` and `hardware_rule`, for the snapshot's `from`. */
void hardware_reach(struct snapshot *snapshot, const struct runtime *runtime);

#endif
