/*
 * Finds the instructions with which code could change its own rights or the context register:
 * wrpkru, xrstor and wrgsbase. Their bytes may also lie inside other instructions.
 */
#ifndef ARCH_REWRITE_HAZARDS_H
#define ARCH_REWRITE_HAZARDS_H

#include "rewrite/decode.h"

/* Such bytes in a distance go away if the instruction moves, so it is listed as a site. */
void hazards_move_distances(struct survey *survey);

/* Lists what is left once the object has been rewritten. */
void hazards_list(const struct survey *survey, struct rewrite *rewrite);

#endif
