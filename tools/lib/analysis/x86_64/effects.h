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

struct effects effects_work_out(const struct instruction *instruction);

/* Whether each instruction of the form has the effects that are stored in it. */
static inline bool form_tells_effects(const struct form *form)
{
    return form->has_effects && !form->effects.may_ignore_source;
}

static inline struct effects effects_of(const struct instruction *instruction)
{
    return form_tells_effects(instruction->form) ? instruction->form->effects
                                                 : effects_work_out(instruction);
}

/* Whether it writes the word at the stack pointer. */
bool sets_top(const struct instruction *instruction);

#endif
