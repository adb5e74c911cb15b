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

/* Call runtime_read first. */
void layout_read(struct layout *layout, int entering);
/*
 * The region at an address, in a loaded object or outside one. NULL if a pointer there reaches
 * nothing.
 */
struct region *layout_region_at(struct layout *layout, uint64_t address);

#endif
