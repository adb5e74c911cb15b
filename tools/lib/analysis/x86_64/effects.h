/* What one instruction does with the registers that System V passes nothing in. */
#ifndef ANALYSIS_X86_64_EFFECTS_H
#define ANALYSIS_X86_64_EFFECTS_H

#include "gate.h"
#include "tools/lib/analysis/x86_64/decode.h"

/* The sets of gate.h, with a bit for each register in place of SET_ANY_SAVED and SET_AVX512. */
#define SET_EACH_SAVED 0x3e00UL /* rbx and r12 to r15. */
#define SET_RBP 0x4000UL
#define SET_MASK_SHIFT (SET_VECTOR_SHIFT + 32)
#define SET_MASKS (0xffUL << SET_MASK_SHIFT)
#define SET_EACH_AVX512 (0xffffUL << (SET_VECTOR_SHIFT + 16) | SET_MASKS)
#define SET_ANY_VECTOR (SET_VECTORS | SET_EACH_AVX512)
#define SET_VOLATILE (SET_SCRATCH | SET_ANY_VECTOR)
/* The volatile ones that hold no argument. */
#define SET_UNPASSED (SET_R11 | SET_HIGH_VECTORS | SET_EACH_AVX512)
/* What an isolated crossing keeps from its callee. */
#define SET_WITHHELD (SET_EACH_SAVED | SET_RBP | SET_UNPASSED)

typedef uint64_t register_set;

struct effects {
    register_set reads, writes; /* All that it may. */
    /* The next three leave out the undefined registers that compilers name to no effect. */
    register_set computes; /* With the value. */
    register_set copies;   /* The value, to a register or to memory. */
    register_set stacks;   /* The value, to the stack. */
    register_set loads;    /* All of it, from memory. */
    bool is_push;
    bool may_set_top; /* It writes to the stack: see sets_top. */
    bool switches_stack;
};

struct effects effects_work_out(const struct instruction *instruction);

/* For a form that has them. */
static inline struct effects effects_stored_in(const struct form *form)
{
    const struct stored_effects *stored = &form->effects;
    return (struct effects){stored->reads,   stored->writes,      stored->computes,
                            stored->copies,  stored->stacks,      stored->loads,
                            stored->is_push, stored->may_set_top, stored->switches_stack};
}

static inline struct effects effects_of(const struct instruction *instruction)
{
    return instruction->form->has_effects ? effects_stored_in(instruction->form)
                                          : effects_work_out(instruction);
}

/* Whether it writes the word at the stack pointer. */
bool sets_top(const struct instruction *instruction);

#endif
