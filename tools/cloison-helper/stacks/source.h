/* Finds the functions, files and lines behind an address, in its object or the debug file. */
#ifndef STACKS_SOURCE_H
#define STACKS_SOURCE_H

#include <elfutils/libdwfl.h>
#include <stdbool.h>

#include "policy/files/memory.h"

struct source_place {
    const char *function, *file; /* Either may be NULL. */
    int line;
};
typedef LIST(struct source_place) place_list;

/* At least one. Each is followed by the function that was inlined there. `module` may be NULL. */
place_list source_places(Dwfl_Module *module, uint64_t pc, bool wants_lines);

#endif
