#include "tools/lib/analysis/x86_64/decode.h"

#include "tools/lib/analysis/x86_64/opaque.h"

const struct arch_dwarf arch_dwarf = {
    .stack_pointer = 7,
    .frame_pointer = 6,
    .callee_saved = {3, 6, 12, 13, 14, 15, -1},
    .offset_at_call = 8,
};

enum relocation_kind arch_relocation_kind(uint32_t type)
{
    switch (type) {
    case R_X86_64_64:
    case R_X86_64_GLOB_DAT:
    case R_X86_64_JUMP_SLOT:
    case R_X86_64_RELATIVE:
        return RELOCATION_POINTER;
    case R_X86_64_IRELATIVE:
        return RELOCATION_RESOLVER;
    case R_X86_64_TPOFF64:
        return RELOCATION_STATIC_TLS;
    case R_X86_64_COPY:
        return RELOCATION_COPY;
    default:
        return RELOCATION_OTHER;
    }
}

static const ZydisDecoder *decoder(void)
{
    static ZydisDecoder instance;
    static bool ready;
    if (!ready)
        ZydisDecoderInit(&instance, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ready = true;
    return &instance;
}

static enum flow flow_of(const ZydisDecodedInstruction *raw)
{
    switch (raw->mnemonic) {
    case ZYDIS_MNEMONIC_CALL:
        return FLOW_CALL;
    case ZYDIS_MNEMONIC_JMP:
        return FLOW_JUMP;
    case ZYDIS_MNEMONIC_RET:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
        return FLOW_STOP;
    default:
        return raw->raw.imm[0].is_relative ? FLOW_BRANCH : FLOW_NEXT;
    }
}

bool decode(const struct elf_object *object, uint32_t address, struct instruction *instruction)
{
    size_t available;
    ZydisDecodedInstruction *raw = &instruction->raw;
    instruction->bytes = object_bytes(object, address, &available);
    if (!instruction->bytes)
        return false;
    instruction->is_opaque = ZYAN_FAILED(ZydisDecoderDecodeInstruction(
        decoder(), &instruction->context, instruction->bytes, available, raw));
    if (instruction->is_opaque && !opaque_decode(decoder(), instruction->bytes, available, raw))
        return false;
    instruction->address = address;
    instruction->end = address + raw->length;
    instruction->has_operands = false;
    instruction->flow = flow_of(raw);
    instruction->is_direct = raw->raw.imm[0].is_relative;
    instruction->is_rip_relative = (raw->attributes & ZYDIS_ATTRIB_HAS_MODRM) &&
                                   raw->raw.modrm.mod == 0 && raw->raw.modrm.rm == 5 &&
                                   raw->raw.disp.size == 32;
    instruction->target =
        instruction->end + (instruction->is_direct ? raw->raw.imm[0].value.s : raw->raw.disp.value);
    return true;
}

const ZydisDecodedOperand *operands_of(struct instruction *instruction)
{
    if (!instruction->has_operands) {
        instruction->operands[0].type = instruction->operands[1].type = ZYDIS_OPERAND_TYPE_UNUSED;
        if (!instruction->is_opaque)
            ZydisDecoderDecodeOperands(decoder(), &instruction->context, &instruction->raw,
                                       instruction->operands,
                                       instruction->raw.operand_count_visible);
    }
    instruction->has_operands = true;
    return instruction->operands;
}

const ZydisDecodedOperand *all_operands_of(struct instruction *instruction)
{
    instruction->operands[0].type = instruction->operands[1].type = ZYDIS_OPERAND_TYPE_UNUSED;
    if (!instruction->is_opaque)
        ZydisDecoderDecodeOperands(decoder(), &instruction->context, &instruction->raw,
                                   instruction->operands, instruction->raw.operand_count);
    return instruction->operands;
}

ZydisRegister whole_register(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER
               ? ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value)
               : ZYDIS_REGISTER_NONE;
}

const struct relocation *slot_of(const struct elf_object *object, const struct instruction *call)
{
    struct instruction jump;
    if (call->is_direct) {
        if (!decode(object, target_of(call), &jump) ||
            (is(&jump, ZYDIS_MNEMONIC_ENDBR64) && !decode(object, jump.end, &jump)) ||
            jump.flow != FLOW_JUMP)
            return NULL;
        call = &jump;
    }
    return call->is_rip_relative ? object_relocation_at(object, target_of(call)) : NULL;
}
