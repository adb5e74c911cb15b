/* Does what an instruction does without its constant, whose bytes spell a hazard (hazards.h). */
#ifndef ANALYSIS_X86_64_CONSTANTS_H
#define ANALYSIS_X86_64_CONSTANTS_H

#include "tools/lib/analysis/x86_64/emit.h"

bool constant_can_be_hidden(const struct instruction *instruction);
/* None of what it adds changes the flags or the red zone. */
void constant_put_hidden(struct emitter *emitter, const struct instruction *instruction);

#endif
