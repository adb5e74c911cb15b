/* Runs a program under `cloison run` until it calls a function. */
#ifndef CHERITREE_LAUNCH_H
#define CHERITREE_LAUNCH_H

#include "tools/cheritree/options.h"

/* Returns the thread that made the call, with its whole process held. Otherwise it exits. */
int launch_to_function(const struct options *options);

#endif
