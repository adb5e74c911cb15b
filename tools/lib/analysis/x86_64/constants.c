#include "tools/lib/analysis/x86_64/constants.h"

#include <string.h>

#define REX 0x40
#define REX_W 8
#define REX_R 4
#define REX_B 1
#define PREFIX_ADDRESS_SIZE 0x67
#define OP_MOVE_CONSTANT 0xb8
#define OP_SWAP_BYTES 0xc8 /* After OP_ESCAPE. */
#define OP_LEA 0x8d
#define MODRM_REGISTERS 0xc0
#define MODRM_LONG_DISPLACEMENT 0x80
/* The red zone, and the register that is borrowed. */
#define SKIPPED_BYTES (128 + 8)

static size_t opcode_offset(const struct form *form)
{
    return (form->modrm_offset ? form->modrm_offset : form->immediate.offset) - 1U;
}

static uint8_t rex_of(const struct instruction *instruction)
{
    size_t at = opcode_offset(instruction->form);
    return at && (instruction->bytes[at - 1] & 0xf0) == REX ? instruction->bytes[at - 1] : 0;
}

/* The opcode of the same operation with a register for its constant, or 0. */
static uint8_t opcode_with_register(const struct instruction *instruction)
{
    static const ZydisMnemonic in_order[] = {
        ZYDIS_MNEMONIC_ADD, ZYDIS_MNEMONIC_OR,  ZYDIS_MNEMONIC_ADC, ZYDIS_MNEMONIC_SBB,
        ZYDIS_MNEMONIC_AND, ZYDIS_MNEMONIC_SUB, ZYDIS_MNEMONIC_XOR, ZYDIS_MNEMONIC_CMP};
    for (size_t i = 0; i < sizeof in_order / sizeof *in_order; i++)
        if (is(instruction, in_order[i]))
            return (uint8_t)(8 * i + 1);
    return is(instruction, ZYDIS_MNEMONIC_MOV)    ? 0x89
           : is(instruction, ZYDIS_MNEMONIC_TEST) ? 0x85
           : is(instruction, ZYDIS_MNEMONIC_IMUL) ? 0xaf
                                                  : 0;
}

static bool uses(const struct instruction *instruction, ZydisRegister name, bool as_value)
{
    const struct form_operand *operand = operands_of(instruction);
    for (size_t i = 0; i < instruction->form->visible_count; i++, operand++)
        if (whole_register(operand) == name ||
            (!as_value && operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
             (operand->mem.base == name || operand->mem.index == name)))
            return true;
    return false;
}

bool constant_can_be_hidden(const struct instruction *instruction)
{
    const struct form *form = instruction->form;
    if (form->is_opaque || form->operand_width < 32 ||
        uses(instruction, ZYDIS_REGISTER_RSP, true) ||
        memchr(instruction->bytes, PREFIX_ADDRESS_SIZE, opcode_offset(form)))
        return false;
    if (is(instruction, ZYDIS_MNEMONIC_LEA))
        return form->displacement.size == sizeof(int32_t) && !instruction->is_rip_relative;
    return form->immediate.size >= sizeof(int32_t) && opcode_with_register(instruction);
}

static void put_word(struct emitter *emitter, int64_t value)
{
    put(emitter, &(int32_t){(int32_t)value}, sizeof(int32_t));
}

static void put_in_halves(struct emitter *emitter, const struct instruction *lea)
{
    int64_t half = displacement_of(lea) / 2;
    uint8_t low = lea->form->modrm_register & 7;
    uint8_t rex = REX | (rex_of(lea) & REX_W) | (lea->form->modrm_register > 7 ? REX_R | REX_B : 0);
    put(emitter, lea->bytes, lea->form->displacement.offset);
    put_word(emitter, half);
    note_move(emitter, PLAN_MOVE_NOWHERE);
    PUT(emitter, rex, OP_LEA, 0x84 | low << 3, 0x20 | low); // lea rest(%reg), %reg
    put_word(emitter, displacement_of(lea) - half);
}

/* Loads the constant with its bytes the other way round, and turns them. */
static void put_load(struct emitter *emitter, const struct instruction *instruction, uint8_t rex,
                     uint8_t low)
{
    struct field constant = instruction->form->immediate;
    PUT(emitter, rex, OP_MOVE_CONSTANT | low);
    for (size_t i = constant.size; i > 0; i--)
        put(emitter, instruction->bytes + constant.offset + i - 1, 1);
    note_move(emitter, PLAN_MOVE_NOWHERE);
    PUT(emitter, rex, OP_ESCAPE, OP_SWAP_BYTES | low);
}

/* The instruction's other operand, and `spare` in place of its constant. */
static void put_operation(struct emitter *emitter, const struct instruction *instruction,
                          uint8_t spare)
{
    const struct form *form = instruction->form;
    uint8_t rex = rex_of(instruction);
    put(emitter, instruction->bytes, opcode_offset(form) - (rex != 0));
    PUT(emitter, (REX | rex) & ~REX_R);
    if (is(instruction, ZYDIS_MNEMONIC_IMUL))
        PUT(emitter, OP_ESCAPE);
    PUT(emitter, opcode_with_register(instruction));
    const uint8_t *modrm = instruction->bytes + form->modrm_offset;
    if (!form->modrm_offset) {
        PUT(emitter, MODRM_REGISTERS | spare << 3);
    } else if (uses(instruction, ZYDIS_REGISTER_RSP, false)) {
        PUT(emitter, MODRM_LONG_DISPLACEMENT | spare << 3 | (*modrm & 7), modrm[1]);
        put_word(emitter, displacement_of(instruction) + SKIPPED_BYTES);
    } else {
        PUT(emitter, (*modrm & 0xc7) | spare << 3);
        if (instruction->is_rip_relative)
            put_to_object(emitter, instruction->target);
        else
            put(emitter, modrm + 1, form->immediate.offset - form->modrm_offset - 1U);
    }
}

static void put_through_register(struct emitter *emitter, const struct instruction *instruction)
{
    uint8_t spare = 0, result = instruction->form->modrm_register;
    while (uses(instruction, ZYDIS_REGISTER_RAX + spare, false))
        spare++;
    PUT(emitter, REX | REX_W, OP_LEA, 0x64, 0x24, 0x80); // lea -128(%rsp), %rsp
    note_move(emitter, PLAN_MOVE_NOWHERE);
    PUT(emitter, 0x50 | spare); // push %spare
    put_load(emitter, instruction, REX, spare);
    PUT(emitter, REX | REX_W, 0x63, MODRM_REGISTERS | spare << 3 | spare); // movslq
    put_operation(emitter, instruction, spare);
    if (is(instruction, ZYDIS_MNEMONIC_IMUL))
        PUT(emitter, REX | REX_W | (result > 7 ? REX_B : 0), 0x89,
            MODRM_REGISTERS | spare << 3 | (result & 7));         // mov %spare, %result
    PUT(emitter, 0x58 | spare);                                   // pop %spare
    PUT(emitter, REX | REX_W, OP_LEA, 0xa4, 0x24, 0x80, 0, 0, 0); // lea 128(%rsp), %rsp
}

void constant_put_hidden(struct emitter *emitter, const struct instruction *instruction)
{
    if (is(instruction, ZYDIS_MNEMONIC_LEA))
        put_in_halves(emitter, instruction);
    else if (is(instruction, ZYDIS_MNEMONIC_MOV) && !instruction->form->modrm_offset)
        put_load(emitter, instruction, REX | rex_of(instruction),
                 instruction->bytes[opcode_offset(instruction->form)] & 7);
    else
        put_through_register(emitter, instruction);
}
