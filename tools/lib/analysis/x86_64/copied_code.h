/*
 * Some programs copy a piece of their own code and run the copy: a stub for generated code, or V8's
 * builtins. A jump to a gate would lead astray there. Such code has no unwind table, and is marked
 * as data, so that it has no gate and runs in its caller as generated code does.
 */
#ifndef ANALYSIS_X86_64_COPIED_CODE_H
#define ANALYSIS_X86_64_COPIED_CODE_H

#include "tools/lib/analysis/x86_64/decode.h"

/* Marks the address that `load` computes, if it is soon read through, copied or measured from. */
void copied_code_note_address(struct survey *survey, const struct instruction *load,
                              uint32_t address);

#endif
