/*
 * Lays the address space along a line. Drawn to scale, nothing could be seen; so unmapped memory is
 * left out, and a width grows with a root of the size.
 */
#ifndef CHERITREE_AXIS_H
#define CHERITREE_AXIS_H

#include "tools/cheritree/snapshot.h"

#define NO_INTERVAL UINT32_MAX

/* An interval, or a stretch that the hardware lets the compartment touch but no pointer reaches. */
struct piece {
    uint64_t start;
    double width; /* They add up to at most 1. */
    uint32_t interval;
    uint8_t hardware_permissions;
};
typedef LIST(struct piece) piece_list;

piece_list axis_lay_out(const struct snapshot *snapshot);

#endif
