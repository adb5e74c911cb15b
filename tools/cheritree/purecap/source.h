/* Snapshots of a Morello or CHERI-RISC-V program, which runs on the built-in machine. */
#ifndef CHERITREE_PURECAP_SOURCE_H
#define CHERITREE_PURECAP_SOURCE_H

#include "tools/cheritree/options.h"

/* Returns false, having done nothing, unless the options name such a program. */
bool purecap_take_snapshot(struct snapshot *snapshot, const struct options *options);
/* Lets the program run on, and returns its exit status. */
int purecap_finish(const struct snapshot *snapshot, const struct options *options);

#endif
