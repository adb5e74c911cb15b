/*
 * Code, reduced to what it does with pointers. A "holder" is a register that can hold one. The
 * architecture's folder does the reducing, and origins.h reads the result.
 */
#ifndef ANALYSIS_STEPS_H
#define ANALYSIS_STEPS_H

#include "tools/lib/analysis/unwind_table.h"

#define ARGUMENT_HOLDERS 6

extern const struct arch_holders {
    uint8_t arguments[ARGUMENT_HOLDERS], result;
} arch_holders;

enum operand_kind {
    OPERAND_UNKNOWN,
    OPERAND_NUMBER, /* It is `offset`. */
    OPERAND_HOLDER, /* Its value, plus `offset`. */
    OPERAND_FRAME,  /* The address above the return address, plus `offset`. */
    OPERAND_OBJECT, /* The object's address `offset`. */
};

struct operand {
    uint8_t kind, holder;
    bool is_in_memory; /* It is the word at that address, and not the address. */
    int64_t offset;
};

enum step_kind {
    STEP_OTHER,
    STEP_MOVE,  /* `to` becomes `from`. */
    STEP_MERGE, /* `to` becomes `from`, stays, or is made of both. */
    STEP_PUSH,  /* `from` goes on the stack. */
    STEP_CALL,
    STEP_RETURN,
    STEP_PADDING,
};

struct step {
    uint32_t address, end;
    uint8_t kind;
    bool falls_through, branches, is_branched_to;
    uint8_t stored_bytes;
    uint32_t spoils;               /* A bit for each holder that it overwrites. */
    uint32_t target;               /* Of a direct call or branch, or NO_ADDRESS. */
    const struct relocation *slot; /* Of a call or jump by way of the GOT. */
    struct operand to, from;
    struct operand second; /* What a store of two pointers puts after `from`. */
};

bool arch_read_step(struct unwind_table *unwind, uint32_t address, struct step *step);

/* Whether the function may put an address within its frame in a register, and makes calls. */
bool arch_may_lend_frame(struct unwind_table *unwind, struct extent function);

/*
 * Calls `found` for each place in the code that seems to name an address of the object. It decodes
 * nothing, so it is fast, and some of its finds are false.
 */
enum mention {
    MENTION_CALL,
    MENTION_ADDRESS,
    MENTION_CONTENTS
};
void arch_each_mention(const struct elf_object *object,
                       void (*found)(uint32_t target, uint32_t place, enum mention how,
                                     void *argument),
                       void *argument);

#endif
