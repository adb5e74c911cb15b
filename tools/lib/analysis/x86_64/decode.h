/* One x86-64 instruction of an object, with what the rewriter needs to know about it. */
#ifndef ANALYSIS_X86_64_DECODE_H
#define ANALYSIS_X86_64_DECODE_H

#include <string.h>

#include "tools/lib/analysis/arch.h"
#include "tools/lib/analysis/x86_64/forms.h"

struct instruction {
    uint32_t address, end;
    const uint8_t *bytes;
    struct form *form;
    enum flow flow;
    bool is_direct;       /* A call, branch or jump to `target`. */
    bool is_rip_relative; /* It has a memory operand at `target`. */
    int64_t target;       /* May lie outside the object. */
};

static inline int64_t field_value(const uint8_t *bytes, struct field field, bool is_signed)
{
    uint32_t word;
    if (field.size == sizeof word) {
        memcpy(&word, bytes + field.offset, sizeof word);
        return is_signed ? (int64_t)(int32_t)word : word;
    }
    if (field.size == 1)
        return is_signed ? (int8_t)bytes[field.offset] : bytes[field.offset];
    uint64_t value = 0;
    for (unsigned i = field.size; i > 0; i--)
        value = value << 8 | bytes[field.offset + i - 1];
    unsigned spare_bits = (64 - 8 * field.size) % 64;
    return is_signed ? (int64_t)(value << spare_bits) >> spare_bits : (int64_t)value;
}

static inline __attribute__((always_inline)) void instruction_fill(struct instruction *instruction,
                                                                   uint32_t address,
                                                                   const uint8_t *bytes,
                                                                   struct form_summary summary)
{
    struct form *form = form_of(summary);
    *instruction =
        (struct instruction){address,         address + summary.length, bytes, form, form->flow,
                             form->is_direct, form->is_rip_relative,    -1};
    if (form->is_direct || form->is_rip_relative)
        instruction->target =
            instruction->end +
            field_value(bytes, form->is_direct ? form->immediate : form->displacement, true);
}

static inline __attribute__((always_inline)) bool
decode(const struct elf_object *object, uint32_t address, struct instruction *instruction)
{
    size_t available;
    const uint8_t *bytes = object_bytes(object, address, &available);
    struct form_summary summary =
        bytes ? form_summary_of(bytes, available) : (struct form_summary){0};
    if (!summary.length)
        return false;
    instruction_fill(instruction, address, bytes, summary);
    return true;
}

/* They are its form's, so the next two functions give their values. */
static inline const struct form_operand *operands_of(const struct instruction *instruction)
{
    return instruction->form->operands;
}

/* Each is 0 if the instruction has none. */
int64_t displacement_of(const struct instruction *instruction);
static inline int64_t immediate_of(const struct instruction *instruction)
{
    const struct form *form = instruction->form;
    return field_value(instruction->bytes, form->immediate, form->immediate_is_signed);
}

/* The 64-bit register that an operand is part of, or ZYDIS_REGISTER_NONE. */
static inline ZydisRegister whole_register(const struct form_operand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? operand->reg.whole : ZYDIS_REGISTER_NONE;
}

/* The same, for an operand that the instruction spells out. */
static inline ZydisRegister named_register(const struct instruction *instruction, unsigned index)
{
    return index < instruction->form->visible_count
               ? whole_register(operands_of(instruction) + index)
               : ZYDIS_REGISTER_NONE;
}

/* The slot that a call or jump goes through, itself or by way of a PLT entry; or NULL. */
const struct relocation *slot_of(const struct elf_object *object, const struct instruction *call);

static inline bool is(const struct instruction *instruction, ZydisMnemonic mnemonic)
{
    return instruction->form->mnemonic == mnemonic;
}

static inline bool falls_through(const struct instruction *instruction)
{
    return instruction->flow != FLOW_JUMP && instruction->flow != FLOW_STOP;
}

static inline bool is_padding(const struct instruction *instruction)
{
    return is(instruction, ZYDIS_MNEMONIC_NOP) || is(instruction, ZYDIS_MNEMONIC_INT3);
}

static inline uint32_t target_of(const struct instruction *instruction)
{
    return (uint64_t)instruction->target < NO_ADDRESS ? (uint32_t)instruction->target : NO_ADDRESS;
}

#endif
