/* A site is a compartment and the place in it that asked for a block, or freed one. */
#ifndef BLOCKS_SITES_H
#define BLOCKS_SITES_H

#include "formats/debug.h"
#include "rtld/core/object.h"

struct site {
    uintptr_t return_address; /* 0 if there is no telling. */
    const struct compartment *compartment;
};

void sites_start(void);
/* A library that allocates for its callers, which are then the ones to be named. */
void sites_look_through(const struct object *object);

/* The number for whoever called into the C runtime last; 0 if there is no room for it. */
uint32_t site_of_caller(void);
bool sites_are_full(void);
/* The compartment is NULL for number 0. */
struct site site_numbered(uint32_t number);

/* With protection keys a site also has a variant (rtld/heap/owners.c) and its blocks' region. */
uint32_t site_find(struct site site, uint32_t variant);
uint32_t site_add(struct site site, uint32_t variant, uint32_t region);
/* If the site lies in an allocation wrapper, that function's frame; else NULL. */
const struct plan_saves *site_wrapper(uint32_t number);
uint32_t site_region(uint32_t number);

/* Another number for the same site (backtraces.h), or 0. */
uint32_t site_copy(uint32_t original);
bool sites_are_alike(uint32_t one, uint32_t other);

void sites_describe(struct debug_heap *heap);

#endif
