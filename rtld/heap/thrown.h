/*
 * A confined compartment constructs its exception just after the C++ runtime's header, which it
 * must not change. On one page, each of its stores takes two signals. So once a site's exception
 * has been written that way, its later ones get slots in which the header ends with a page.
 */
#ifndef HEAP_THROWN_H
#define HEAP_THROWN_H

#include "rtld/blocks/pool.h"

/* For a site that `is_written`. NULL if no slot is to be had. */
void *thrown_allocate(size_t size, uint32_t site);
/* Frees a live block if it lies in such a slot. Needs the heap's lock. */
bool thrown_keep(const struct block *block, uint32_t site);

#endif
