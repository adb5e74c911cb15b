/* The whole of a process, divided into what a pointer can reach. */
#ifndef CHERITREE_LAYOUT_H
#define CHERITREE_LAYOUT_H

#include "tools/cheritree/process/blocks.h"
#include "tools/cheritree/process/stacks.h"

struct layout {
    struct runtime runtime;
    struct stacks stacks;
    struct blocks *blocks;
    region_list regions;
    const struct module *loader;
};

/* The runtime has been read already. */
void layout_read(struct layout *layout, int entering);
/* It may lie in an object. NULL if the address leads nowhere. */
struct region *layout_region_at(struct layout *layout, uint64_t address);

#endif
