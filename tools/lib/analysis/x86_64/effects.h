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

struct effects {
    uint32_t reads, writes; /* All that it may. */
    /* Compilers name undefined registers where the value cannot matter. These are not such reads.
     */
    uint32_t computes; /* With the value. */
    uint32_t copies;   /* The value, to a register or to memory. */
    uint32_t stacks;   /* The value, to the stack. */
    uint32_t loads;    /* All of it, from memory. */
    bool is_push;
    bool sets_top; /* It writes the word at the stack pointer. */
    bool switches_stack;
};

struct effects effects_of(const struct instruction *instruction);

#endif
