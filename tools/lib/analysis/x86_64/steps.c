/* Holders 0 to 15 are the general registers, and the rest are the lower and then the upper
 * halves of xmm0 to xmm7, in which compilers pair two pointers to store them at once. */
#include "tools/lib/analysis/steps.h"

#include <string.h>

#include "tools/lib/analysis/x86_64/decode.h"

#define FIRST_VECTOR_HOLDER 16
#define VECTOR_COUNT 8
#define HOLDER_COUNT 32
#define SPOILT_BY_CALL 0xffff0fc7U
/* With a frame pointer, nothing relates the stack pointer to the rest of the frame. */
#define BELOW_ANY_FRAME (-(1L << 40))

const struct arch_holders arch_holders = {{7, 6, 2, 1, 8, 9}, 0};

static unsigned holder_of(ZydisRegister part)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
    if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
        return whole - ZYDIS_REGISTER_RAX;
    return whole >= ZYDIS_REGISTER_ZMM0 && whole < ZYDIS_REGISTER_ZMM0 + VECTOR_COUNT
               ? FIRST_VECTOR_HOLDER + whole - ZYDIS_REGISTER_ZMM0
               : HOLDER_COUNT;
}

static struct operand sum(struct unwind_table *unwind, uint32_t at, ZydisRegister base,
                          int64_t offset)
{
    if (base == ZYDIS_REGISTER_RSP || base == ZYDIS_REGISTER_RBP) {
        const struct frame_row *row = unwind_table_row(unwind, at);
        bool has_frame_pointer = row->base == FRAME_AT_FP || row->base == FRAME_REALIGNED;
        if (base == ZYDIS_REGISTER_RSP && row->base != FRAME_AT_SP)
            return (struct operand){OPERAND_FRAME, .offset = BELOW_ANY_FRAME + offset};
        if (base == ZYDIS_REGISTER_RSP || has_frame_pointer)
            return (struct operand){OPERAND_FRAME, .offset = offset - row->offset};
    }
    unsigned holder = holder_of(base);
    return holder < HOLDER_COUNT ? (struct operand){OPERAND_HOLDER, holder, false, offset}
                                 : (struct operand){0};
}

static struct operand number_or_address(const struct elf_object *object, uint64_t value)
{
    uint32_t address = object_address(object, value);
    return object_is_position_dependent(object) && address != NO_ADDRESS
               ? (struct operand){OPERAND_OBJECT, .offset = address}
               : (struct operand){OPERAND_NUMBER, .offset = (int64_t)value};
}

static struct operand reduce(struct unwind_table *unwind, const struct instruction *instruction,
                             const struct form_operand *given)
{
    if (given->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return sum(unwind, instruction->address, given->reg.value, 0);
    if (given->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return number_or_address(unwind->object, (uint64_t)immediate_of(instruction));
    if (given->type != ZYDIS_OPERAND_TYPE_MEMORY || given->mem.segment == ZYDIS_REGISTER_FS)
        return (struct operand){0};
    struct operand operand =
        instruction->is_rip_relative
            ? (struct operand){OPERAND_OBJECT, .offset = instruction->target}
        : given->mem.base
            ? sum(unwind, instruction->address, given->mem.base, displacement_of(instruction))
        : is(instruction, ZYDIS_MNEMONIC_LEA) && given->mem.index
            ? sum(unwind, instruction->address, given->mem.index, 0)
            : number_or_address(unwind->object, (uint64_t)displacement_of(instruction));
    operand.is_in_memory = !is(instruction, ZYDIS_MNEMONIC_LEA);
    return operand;
}

static enum step_kind kind_of(const struct instruction *instruction)
{
    switch (instruction->form->mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_LEA:
    case ZYDIS_MNEMONIC_MOVQ:
    case ZYDIS_MNEMONIC_MOVAPS:
    case ZYDIS_MNEMONIC_MOVUPS:
    case ZYDIS_MNEMONIC_MOVDQA:
    case ZYDIS_MNEMONIC_MOVDQU:
        return STEP_MOVE;
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_AND:
    case ZYDIS_MNEMONIC_OR:
    case ZYDIS_MNEMONIC_SHL:
    case ZYDIS_MNEMONIC_IMUL:
        return STEP_MERGE;
    default:
        return instruction->form->category == ZYDIS_CATEGORY_CMOV ? STEP_MERGE : STEP_OTHER;
    }
}

static bool is_vector(struct operand operand)
{
    return operand.kind == OPERAND_HOLDER && !operand.is_in_memory &&
           operand.holder >= FIRST_VECTOR_HOLDER;
}

static bool fills_upper_half(const struct instruction *instruction)
{
    return is(instruction, ZYDIS_MNEMONIC_MOVHPS) || is(instruction, ZYDIS_MNEMONIC_PUNPCKLQDQ) ||
           is(instruction, ZYDIS_MNEMONIC_PINSRQ);
}

bool arch_read_step(struct unwind_table *unwind, uint32_t address, struct step *step)
{
    struct instruction instruction;
    if (!decode(unwind->object, address, &instruction))
        return false;
    *step =
        (struct step){.address = address,
                      .end = instruction.end,
                      .falls_through = falls_through(&instruction),
                      .branches = instruction.flow == FLOW_JUMP || instruction.flow == FLOW_BRANCH,
                      .target = instruction.is_direct ? target_of(&instruction) : NO_ADDRESS};
    if (instruction.flow == FLOW_CALL || instruction.flow == FLOW_JUMP)
        step->slot = slot_of(unwind->object, &instruction);
    if (instruction.flow != FLOW_NEXT) {
        step->kind = instruction.flow == FLOW_CALL          ? STEP_CALL
                     : is(&instruction, ZYDIS_MNEMONIC_RET) ? STEP_RETURN
                                                            : STEP_OTHER;
        step->spoils = instruction.flow == FLOW_CALL ? SPOILT_BY_CALL : 0;
        return true;
    }
    if (is_padding(&instruction)) {
        step->kind = STEP_PADDING;
        return true;
    }
    const struct form_operand *operands = operands_of(&instruction);
    if (is(&instruction, ZYDIS_MNEMONIC_PUSH)) {
        step->kind = STEP_PUSH;
        step->from = reduce(unwind, &instruction, &operands[0]);
        return true;
    }
    if (!instruction.form->visible_count ||
        !(operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return true;
    step->kind = kind_of(&instruction);
    step->to = reduce(unwind, &instruction, &operands[0]);
    if (instruction.form->visible_count > 1)
        step->from = reduce(unwind, &instruction, &operands[1]);
    step->stored_bytes = step->to.is_in_memory ? operands[0].size / 8 : 0;
    if (is_vector(step->to) && fills_upper_half(&instruction)) {
        step->kind = STEP_MOVE;
        step->to.holder += VECTOR_COUNT;
        step->spoils = 1U << step->to.holder;
    } else if (is_vector(step->to)) {
        step->spoils = (1U | 1U << VECTOR_COUNT) << step->to.holder;
    } else if (step->to.kind == OPERAND_HOLDER && !step->to.is_in_memory) {
        step->spoils = 1U << step->to.holder;
    }
    if (is_vector(step->from) && step->stored_bytes > sizeof(uint64_t))
        step->second = (struct operand){OPERAND_HOLDER, step->from.holder + VECTOR_COUNT, false, 0};
    if (is(&instruction, ZYDIS_MNEMONIC_ADD) && step->to.kind == OPERAND_HOLDER &&
        !step->to.is_in_memory && step->from.kind == OPERAND_NUMBER && !step->from.is_in_memory) {
        step->kind = STEP_MOVE;
        step->from = (struct operand){OPERAND_HOLDER, step->to.holder, false, step->from.offset};
    }
    if (is(&instruction, ZYDIS_MNEMONIC_XOR) && whole_register(&operands[0]) &&
        whole_register(&operands[0]) == whole_register(&operands[1])) {
        step->kind = STEP_MOVE;
        step->from = (struct operand){.kind = OPERAND_NUMBER};
    }
    return true;
}

static bool is_wide_prefix(uint8_t byte)
{
    return (byte & 0xf8) == 0x48;
}

/* Whether the bytes could be `lea` from rsp or rbp, or `mov` from rsp. */
static bool may_name_frame(const uint8_t *at)
{
    unsigned mode = at[2] >> 6, base = at[2] & 7;
    if (!is_wide_prefix(at[0]))
        return false;
    if (at[1] == 0x8d)
        return !(at[0] & 1) && ((base == 5 && mode) || (base == 4 && (at[3] & 6) == 4));
    return at[1] == 0x89 && !(at[0] & 4) && (at[2] & 0xf8) == 0xe0;
}

bool arch_may_lend_frame(struct unwind_table *unwind, struct extent function)
{
    size_t available;
    const uint8_t *bytes = object_bytes(unwind->object, function.start, &available);
    bool lends = false, calls = false;
    struct step step;
    for (size_t i = 0; i + 4 <= available && function.start + i < function.end; i++) {
        calls |= bytes[i] == 0xe8 || (bytes[i] == 0xff && (bytes[i + 1] & 0x38) == 0x10);
        lends = lends || (may_name_frame(bytes + i) &&
                          arch_read_step(unwind, function.start + (uint32_t)i, &step) &&
                          step.from.kind == OPERAND_FRAME &&
                          (step.from.offset != -2 * (int64_t)sizeof(uint64_t) ||
                           unwind_table_row(unwind, step.end)->base != FRAME_AT_FP) &&
                          step.to.kind == OPERAND_HOLDER);
        if (lends && calls)
            return true;
    }
    return false;
}

void arch_each_mention(const struct elf_object *object,
                       void (*found)(uint32_t target, uint32_t place, enum mention how,
                                     void *argument),
                       void *argument)
{
    list_each (code, &object->code) {
        size_t available;
        const uint8_t *bytes = object_bytes(object, code->start, &available);
        /* `at` is the last byte before a 32-bit distance or address. */
        for (uint32_t at = 2; at + 5 <= code->end - code->start; at++) {
            int32_t word;
            memcpy(&word, bytes + at + 1, sizeof word);
            uint32_t place = code->start + at, near = place + 5 + (uint32_t)word;
            uint32_t fixed = object_address(object, (uint32_t)word);
            if (near < object->size && (bytes[at] == 0xe8 || bytes[at] == 0xe9))
                found(near, place, MENTION_CALL, argument);
            else if (near < object->size && (bytes[at] & 0xc7) == 5)
                found(near, place,
                      bytes[at - 1] == 0xff                                    ? MENTION_CALL
                      : bytes[at - 1] == 0x8d && is_wide_prefix(bytes[at - 2]) ? MENTION_ADDRESS
                                                                               : MENTION_CONTENTS,
                      argument);
            else if (object_is_position_dependent(object) && fixed != NO_ADDRESS)
                found(fixed, place, MENTION_ADDRESS, argument);
        }
    }
}
