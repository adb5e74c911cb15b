/* Works out how many bytes of stack arguments a function reads, one instruction at a time. */
#ifndef ANALYSIS_X86_64_ARGUMENTS_H
#define ANALYSIS_X86_64_ARGUMENTS_H

#include "tools/lib/analysis/x86_64/decode.h"

struct argument_scan {
    struct survey *survey;
    struct function *function;
    bool has_frame_pointer; /* Set up in the usual way, whatever the unwind table says. */
    bool has_jump_table;
    ZydisRegister summed; /* The last register to get the sum of two: a table and its entry. */
};

void arguments_note(struct argument_scan *scan, struct instruction *instruction);

/* False only if arguments_note would learn nothing, as from a branch within the function. */
static inline bool arguments_may_depend_on(const struct argument_scan *scan,
                                           const struct instruction *instruction)
{
    const struct extent *own = &scan->function->extent;
    bool may_leave = (instruction->flow == FLOW_JUMP || instruction->flow == FLOW_BRANCH) &&
                     !(instruction->is_direct && instruction->target >= own->start &&
                       instruction->target < own->end);
    return may_leave || instruction->form->names_frame || instruction->form->is_opaque ||
           scan->has_jump_table;
}

#endif
