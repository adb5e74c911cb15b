/* Snapshots of an x86-64 process under Cloison's runtime: one that we start, another, or a core. */
#ifndef CHERITREE_SOURCE_H
#define CHERITREE_SOURCE_H

#include "tools/cheritree/options.h"

/* A program that it has started is still paused afterwards. */
void process_take_snapshot(struct snapshot *snapshot, const struct options *options);
/* Lets that program run to its end, and returns the exit status to pass on. */
int process_finish(const struct options *options);

#endif
