/* What one instruction does with the registers that System V passes nothing in. */
#ifndef ANALYSIS_X86_64_EFFECTS_H
#define ANALYSIS_X86_64_EFFECTS_H

#include "gate.h"
#include "tools/lib/analysis/x86_64/decode.h"

/* The sets of gate.h, with a bit for each callee-saved register in place of SET_ANY_SAVED. */
#define SET_EACH_SAVED 0x3e00U /* rbx and r12 to r15. */
#define SET_RBP 0x4000U
#define SET_VOLATILE (SET_SCRATCH | SET_VECTORS)
/* What an isolated crossing keeps from its callee. */
#define SET_WITHHELD (SET_EACH_SAVED | SET_RBP | SET_R11 | SET_HIGH_VECTORS)

struct effects effects_of(const struct instruction *instruction);

#endif
