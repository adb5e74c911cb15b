/* Cuts the stack between two crossings into frames, by the objects' unwind tables. */
#ifndef CHERITREE_UNWIND_H
#define CHERITREE_UNWIND_H

#include "tools/cheritree/process/stacks.h"

struct unwinder *unwinder_open(const struct runtime *runtime);
/* Adds parts of `whole` that cover it. What cannot be unwound stays in one piece. */
void unwind(struct unwinder *unwinder, const struct cpu *cpu, struct region whole,
            region_list *frames);

#endif
