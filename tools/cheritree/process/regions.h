/* Outside the heap, memory is divided into regions. A pointer into one reaches all of it. */
#ifndef CHERITREE_REGIONS_H
#define CHERITREE_REGIONS_H

#include "tools/cheritree/process/target.h"

enum role {
    ROLE_NOWHERE, /* The runtime's or the loader's own memory, or the unused part of a stack. */
    ROLE_MAPPING,
    ROLE_MODULE, /* It has regions of its own, with the next four roles. */
    ROLE_UNNAMED,
    ROLE_SYMBOL,
    ROLE_GOT,
    ROLE_PLT,
    ROLE_TLS,
    ROLE_FRAME,
};

struct region {
    uint64_t start, end;
    const char *name; /* May be NULL. */
    struct module *module;
    union {
        uint64_t tls_block;
        const struct frame *frame;
    };
    int thread;
    uint16_t owner;
    uint8_t role, kind;
    bool holds_pointers, is_reached;
    char *label; /* Cached by explain.c. */
};
typedef LIST(struct region) region_list;

/*
 * Lays new regions over the map, and empties the list of them. New regions that overlap are merged.
 */
void regions_paint(region_list *map, region_list *layer);
/* Makes a region end there. */
void regions_cut(region_list *map, uint64_t address);

#endif
