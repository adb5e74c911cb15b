/*
 * A form is what the instructions have in common that differ only in displacement, immediate
 * and the scale of an index. Code uses a few thousand forms over and over, so the decoder is asked
 * once about each. A form lasts as long as the process.
 */
#ifndef ANALYSIS_X86_64_FORMS_H
#define ANALYSIS_X86_64_FORMS_H

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FORM_NUMBER_BITS 25
#define NODE_ENTRIES 256
#define ROOT_NODE NODE_ENTRIES
/* Most forms end within so many levels of the tree. Deeper nodes are many, and nearly empty. */
#define DENSE_LEVELS 4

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

/* What the analysis needs of the decoder's operand, which is five times as large. */
struct form_operand {
    uint8_t type, visibility, actions;
    uint16_t size; /* In bits. */
    union {
        struct {
            uint16_t value, whole; /* The register, and the largest that it is part of. */
        } reg;
        struct {
            uint16_t base, index, segment;
            uint8_t type, factor; /* By which the displacement's field is multiplied. */
        } mem;
    };
};

/* A struct effects (effects.h) that names no register of AVX-512, in half the room. */
struct stored_effects {
    uint32_t reads, writes, computes, copies, stacks, loads;
    bool is_push, may_set_top, switches_stack;
};

struct form {
    uint8_t length;
    uint8_t flow;
    bool is_direct, is_rip_relative;
    bool is_opaque;         /* Only its length, its flow and its fields are known (opaque.h). */
    bool is_privileged : 1; /* Or it is a far branch. */
    bool is_evex : 1;
    bool immediate_is_signed : 1;
    bool tests_flags : 1, sets_flags : 1; /* Any of carry, zero, sign and overflow. */
    bool names_frame : 1;                 /* It has rsp or rbp in an operand. */
    bool has_effects : 1;
    bool is_straight : 1; /* It does no more than its stored effects, and goes on to the next. */
    /* If that is only the base of a plain access to memory. */
    struct {
        uint8_t base, bytes; /* ZYDIS_REGISTER_NONE otherwise. */
        bool is_written;
    } slot;
    struct field displacement, immediate;
    uint16_t mnemonic;
    uint8_t category, opcode, operand_width;
    uint8_t modrm_offset, modrm_register; /* The register's number includes REX.R. */
    uint8_t operand_count, visible_count;
    struct stored_effects effects;
    const struct form_operand *operands; /* The visible ones first, and at least two. */
};

/* What a pass that steps over an instruction needs, with no load from its form. */
struct form_summary {
    uint32_t length : 4;
    /* It goes on to the next, does some work, and has no address, wide immediate or system call. */
    uint32_t is_plain : 1;
    uint32_t names_frame : 1;
    uint32_t number : FORM_NUMBER_BITS;
    uint32_t is_form : 1; /* It is the highest bit. */
};

/* An entry of the tree: a form's summary; or where a node starts, which is 0 if there is none. */
union form_entry {
    struct form_summary summary;
    uint32_t node;
};

/* A tree with a level for each byte before the fields. These are its dense nodes; 0 stays empty. */
extern struct form_tree {
    union form_entry *entries;
    struct form *forms;
} form_tree;

void form_tree_start(void);
/* Goes on from the entry that the dense levels have led to. */
union form_entry form_entry_of_long(union form_entry entry, const uint8_t *bytes);
struct form_summary form_learn(const uint8_t *bytes, size_t available);

/* Its length is 0 if no instruction starts with these bytes. */
static inline struct form_summary form_summary_of(const uint8_t *bytes, size_t available)
{
    union form_entry found = {.node = 0};
    if (available >= ZYDIS_MAX_INSTRUCTION_LENGTH && form_tree.entries) {
        const uint8_t *next = bytes;
        found.node = ROOT_NODE;
        do
            found = form_tree.entries[found.node + *next++];
        while (!found.summary.is_form && found.node && next != bytes + DENSE_LEVELS);
        if (!found.summary.is_form)
            found = form_entry_of_long(found, bytes);
    }
    return found.node ? found.summary : form_learn(bytes, available);
}

/* Goes down a dense level with no branch, once the tree has been started. A form, and 0, stay as
 * they are. */
static inline union form_entry form_entry_below(union form_entry entry, uint8_t byte)
{
    uint32_t form = entry.node & (uint32_t)((int32_t)entry.node >> 31);
    return (union form_entry){.node = form | form_tree.entries[(entry.node ^ form) + byte].node};
}

static inline struct form *form_of(struct form_summary summary)
{
    return form_tree.forms + summary.number;
}

/* For a caller that has freed all that was allocated. */
void forms_forget(void);

#endif
