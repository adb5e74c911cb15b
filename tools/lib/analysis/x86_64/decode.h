/* One x86-64 instruction of an object, with what the rewriter needs to know about it. */
#ifndef ANALYSIS_X86_64_DECODE_H
#define ANALYSIS_X86_64_DECODE_H

#include <Zydis/Zydis.h>

#include "tools/lib/analysis/arch.h"

enum flow {
    FLOW_NEXT,
    FLOW_CALL,
    FLOW_BRANCH, /* Conditional. */
    FLOW_JUMP,
    FLOW_STOP, /* A return or a trap. */
};

struct instruction {
    uint32_t address, end;
    const uint8_t *bytes;
    enum flow flow;
    bool is_direct;       /* A call, branch or jump to `target`. */
    bool is_rip_relative; /* It has a memory operand at `target`. */
    bool is_opaque;       /* Only its length and these facts are known (opaque.h). */
    int64_t target;       /* May lie outside the object. */
    ZydisDecodedInstruction raw;
    ZydisDecoderContext context;
    bool has_operands;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

bool decode(const struct elf_object *object, uint32_t address, struct instruction *instruction);
/* Most instructions never need these, and they cost more than the rest of decoding. */
const ZydisDecodedOperand *operands_of(struct instruction *instruction);
/* With the registers that the instruction does not name, too. */
const ZydisDecodedOperand *all_operands_of(struct instruction *instruction);

/* The 64-bit register that an operand is part of, or ZYDIS_REGISTER_NONE. */
ZydisRegister whole_register(const ZydisDecodedOperand *operand);

/* The slot that a call or jump goes through, itself or by way of a PLT entry; or NULL. */
const struct relocation *slot_of(const struct elf_object *object, const struct instruction *call);

static inline bool is(const struct instruction *instruction, ZydisMnemonic mnemonic)
{
    return instruction->raw.mnemonic == mnemonic;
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
