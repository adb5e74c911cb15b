/*
 * A form is what the instructions have in common that differ only in displacement and immediate.
 * Code uses a few thousand forms over and over, so the decoder is asked once about each.
 * A form lasts as long as the process.
 */
#ifndef ANALYSIS_X86_64_FORMS_H
#define ANALYSIS_X86_64_FORMS_H

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum flow {
    FLOW_NEXT,
    FLOW_CALL,
    FLOW_BRANCH, /* Conditional. */
    FLOW_JUMP,
    FLOW_STOP, /* A return or a trap. */
};

/* In bytes; the size is 0 if the form has no such field. */
struct field {
    uint8_t offset, size;
};

struct form {
    uint8_t length;
    uint8_t flow;
    bool is_direct, is_rip_relative;
    bool is_opaque;         /* Only its length, its flow and its fields are known (opaque.h). */
    bool may_name_frame;    /* It may have rsp or rbp in an operand. */
    bool is_privileged : 1; /* Or it is a far branch. */
    bool is_evex : 1;
    bool immediate_is_signed;
    struct field displacement, immediate;
    uint16_t mnemonic;
    uint8_t category, opcode, operand_width;
    uint8_t modrm_offset, modrm_register; /* The register's number includes REX.R. */
    uint8_t operand_count, visible_count;
    uint8_t example[ZYDIS_MAX_INSTRUCTION_LENGTH];
    const ZydisAccessedFlags *flags;
    /* These two are filled in on first use. */
    const ZydisDecodedOperand *operands;
    const struct effects *effects;
};

/* What a pass that steps over an instruction needs, with no load from its form. */
struct form_summary {
    uint32_t length : 4;
    /* It goes on to the next, does some work, and has no address, wide immediate or system call. */
    uint32_t is_plain : 1;
    uint32_t may_name_frame : 1;
    uint32_t number : 26; /* Of a form; or if the length is 0, of a node. */
};

/* A tree with a level for each byte before the fields. Node 0 is its root. */
extern struct form_tree {
    struct form_summary (*nodes)[256];
    struct form **forms;
} form_tree;

struct form_summary form_learn(const uint8_t *bytes, size_t available);

/* Its length is 0 if no instruction starts with these bytes. */
static inline struct form_summary form_summary_of(const uint8_t *bytes, size_t available)
{
    struct form_summary found = {0};
    if (available >= ZYDIS_MAX_INSTRUCTION_LENGTH && form_tree.nodes) {
        const uint8_t *next = bytes;
        do
            found = form_tree.nodes[found.number][*next++];
        while (!found.length && found.number);
    }
    return found.length ? found : form_learn(bytes, available);
}

/*
 * The visible ones first. Two of type UNUSED stand in for those that it lacks. A displacement
 * holds the factor by which the field is multiplied, and an immediate holds nothing of use.
 */
const ZydisDecodedOperand *form_operands(struct form *form);

/* For a caller that has freed all that was allocated. */
void forms_forget(void);

#endif
