/* Searches all of a process's memory for the secrets, and says what holds each copy. */
#ifndef CHERITREE_COPIES_H
#define CHERITREE_COPIES_H

#include "tools/cheritree/process/layout.h"

void copies_find(struct snapshot *snapshot, struct layout *layout);

#endif
