/* Follows tagged capabilities from all that one compartment holds. */
#ifndef CHERITREE_PURECAP_WALK_H
#define CHERITREE_PURECAP_WALK_H

#include "tools/cheritree/purecap/guest.h"

/* A place's note. */
enum {
    LOADS_CAPABILITIES = 1,
    LOADS_MUTABLE = 2,
    IS_ENTRY = 4, /* A function behind a sentry: it can be called, and not read. */
};

/* The compartment of the top trusted frame. */
uint16_t running_owner(const struct guest *guest);

/* The holder of a place from a register is its number, or else the address where it is saved. */
void walk_capabilities(struct snapshot *snapshot, const struct guest *guest);

#endif
