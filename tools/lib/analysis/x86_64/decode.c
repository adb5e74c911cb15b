#include "tools/lib/analysis/x86_64/decode.h"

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

int64_t displacement_of(const struct instruction *instruction)
{
    const struct form *form = instruction->form;
    int64_t value = field_value(instruction->bytes, form->displacement, true);
    /* AVX-512 counts one of a single byte in operands. */
    for (int i = 0; form->is_evex && form->displacement.size == 1 && i < form->visible_count; i++)
        if (operands_of(instruction)[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            return value * operands_of(instruction)[i].mem.factor;
    return value;
}

static const struct relocation *slot_named_by(const struct elf_object *object,
                                              const struct instruction *instruction)
{
    return instruction->is_rip_relative ? object_relocation_at(object, target_of(instruction))
                                        : NULL;
}

const struct relocation *slot_of(const struct elf_object *object, const struct instruction *call)
{
    uint32_t callee = target_of(call);
    if (!call->is_direct || callee == NO_ADDRESS)
        return slot_named_by(object, call);
    struct known_callee *known = &object->callees[callee / 16 % KNOWN_CALLEES];
    if (known->address != callee + 1) {
        struct instruction jump;
        bool jumps = decode(object, callee, &jump) &&
                     (!is(&jump, ZYDIS_MNEMONIC_ENDBR64) || decode(object, jump.end, &jump)) &&
                     jump.flow == FLOW_JUMP;
        *known = (struct known_callee){callee + 1, jumps ? slot_named_by(object, &jump) : NULL};
    }
    return known->slot;
}
