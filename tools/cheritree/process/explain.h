/* Puts the places of a walk into words. */
#ifndef CHERITREE_EXPLAIN_H
#define CHERITREE_EXPLAIN_H

#include "tools/cheritree/process/layout.h"

/*
 * Sets the snapshot's source, which needs only files and the runtime's fixed tables from then on.
 */
void explain_snapshot(struct snapshot *snapshot, struct layout *layout);

#endif
