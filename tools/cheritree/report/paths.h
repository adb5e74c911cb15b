/* The chain of pointers that leads to a place. It may be as long as a heap has blocks. */
#ifndef CHERITREE_PATHS_H
#define CHERITREE_PATHS_H

#include <stdio.h>

#include "tools/cheritree/snapshot.h"

/* Of a longer path, only this many steps are shown at each end. */
#define STEPS_AT_AN_END 12U

struct position {
    uint32_t depth;  /* Pointers from a root. */
    uint32_t anchor; /* Where the first steps of its path end. */
};

/* For each place. They are worked out once, and kept. */
const struct position *positions_of(const struct snapshot *snapshot);

typedef LIST(uint32_t) place_list;
/* From the root to the place; empty for NO_PLACE. */
place_list path_to(const struct snapshot *snapshot, uint32_t place);
/* The same without the middle of a long path, in a time that does not grow with it. */
place_list path_ends(const struct snapshot *snapshot, uint32_t place);
/* Goes on from "The shortest path to X". */
void path_print(FILE *file, const struct snapshot *snapshot, uint32_t place);

#endif
