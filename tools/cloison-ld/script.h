/* The linker script that places the compartments. */
#ifndef CLOISON_LD_SCRIPT_H
#define CLOISON_LD_SCRIPT_H

#include "tools/cloison-ld/table.h"

#define MARKER_PREFIX "__cloison_range_"

enum marker {
    MARKER_START,
    MARKER_PADDING,
    MARKER_END
};

/* The symbol that marks a point of a range in the placed run. */
const char *script_marker(const struct compartment *owner, enum embed_range_kind kind,
                          enum marker marker);

/* Writes SCRATCH_SCRIPT: with a table for the final run, or with markers if that is NULL. */
void script_write(const struct link *link, const struct table *table);

#endif
