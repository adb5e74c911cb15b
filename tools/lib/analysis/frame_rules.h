/*
 * Steps through the rows of a function's call-frame information. libdw would start again from the
 * top for each row, which takes quadratic time in a long function.
 */
#ifndef ANALYSIS_FRAME_RULES_H
#define ANALYSIS_FRAME_RULES_H

#include "tools/lib/analysis/object.h"

/* In DWARF's numbering. Rules for later registers are read and dropped. */
#define RULED_REGISTERS 17
#define MOST_REMEMBERED_RULES 16

struct frame_rule {
    enum {
        RULE_NONE,      /* The register has its caller's value, or that is lost. */
        RULE_AT_CFA,    /* It is saved at the CFA plus `offset`. */
        RULE_AT_BASE,   /* By an expression: it is, or the CFA is, saved at `base` plus `offset`. */
        RULE_IS_BASE,   /* The CFA is `base` plus `offset`. */
        RULE_USES_BASE, /* Some other expression, which starts with that sum. */
        RULE_OTHER,
    } kind : 8;
    uint8_t base;
    int32_t offset;
};

struct frame_rules {
    struct frame_rule cfa, registers[RULED_REGISTERS];
};

struct frame_program {
    uint64_t start, end; /* Of the row in hand, from the function's start. */
    uint64_t size;       /* Of the function. */
    struct frame_rules rules;
    unsigned return_column;
    bool is_signal_frame;

    const uint8_t *next, *last;
    bool has_failed;
    uint64_t common_entry, code_factor; /* The first is the CIE's offset in the file, or 0. */
    int64_t data_factor;
    unsigned address_bytes;
    bool has_augmentation;
    size_t remembered_count;
    struct frame_rules initial, remembered[MOST_REMEMBERED_RULES];
};

/* `program` starts zeroed. `description` is an FDE in the file; a damaged one gives no row. */
void frame_program_start(struct frame_program *program, const struct elf_object *object,
                         const uint8_t *description);
/* Goes on to the row that holds the offset, which must not lie before the row in hand. */
bool frame_program_reach(struct frame_program *program, uint64_t offset);

#endif
