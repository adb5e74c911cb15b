/* Follows every word that looks like a pointer, breadth first, so that each path is a shortest. */
#ifndef CHERITREE_WALK_H
#define CHERITREE_WALK_H

#include "tools/cheritree/process/layout.h"

/* In a place's note. */
enum {
    IS_BLOCK = 1, /* Otherwise it is a region, or the part of one that has these permissions. */
    WAS_MANGLED = 2,
};

/* Finds the places. A register's number is CPU_WORDS times its activation's, plus its own. */
void walk(struct snapshot *snapshot, struct layout *layout);
struct region *region_of(struct layout *layout, const struct place *place);

#endif
