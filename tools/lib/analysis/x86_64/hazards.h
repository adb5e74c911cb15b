/*
 * Finds the instructions with which code could change its own rights or the context register:
 * wrpkru, xrstor, wrgsbase and wrfsbase. Their bytes may also lie inside other instructions.
 */
#ifndef ANALYSIS_X86_64_HAZARDS_H
#define ANALYSIS_X86_64_HAZARDS_H

#include "tools/lib/analysis/x86_64/decode.h"

/* Such bytes in a distance, in a constant or across two instructions go away if that is moved. */
void hazards_displace(struct survey *survey);
/*
 * Whether these bytes could be the start of such an instruction, which later bytes would complete.
 */
bool hazards_may_start_before(const uint8_t *end);

/* Lists what is left once the object has been rewritten. */
void hazards_list(const struct survey *survey, struct rewrite *rewrite);

bool hazards_lie_in(const uint8_t *start, const uint8_t *end);
/* Whether the instruction must be moved as constants.h says. */
bool hazards_lie_in_constant(const struct instruction *instruction);

#endif
