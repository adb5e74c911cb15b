#include "tools/lib/analysis/frame_rules.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

#define OPERAND_IN_OPCODE 0x3f

static const uint8_t *take_bytes(struct frame_program *program, uint64_t count)
{
    program->has_failed |= count > (size_t)(program->last - program->next);
    const uint8_t *bytes = program->next;
    program->next = program->has_failed ? program->last : bytes + count;
    return program->has_failed ? NULL : bytes;
}

static inline uint64_t take_fixed(struct frame_program *program, unsigned size)
{
    uint64_t value = 0;
    const uint8_t *bytes = take_bytes(program, size);
    if (bytes)
        memcpy(&value, bytes, size);
    return value;
}

static uint64_t take_leb128(struct frame_program *program, bool is_signed)
{
    uint64_t value = 0, byte = 0x80;
    unsigned shift = 0;
    for (; byte & 0x80 && shift < 64; shift += 7)
        value |= ((byte = take_fixed(program, 1)) & 0x7f) << shift;
    program->has_failed |= byte & 0x80;
    return is_signed && byte & 0x40 && shift < 64 ? value | ~0ULL << shift : value;
}

static struct frame_rule rule_of(int kind, uint64_t base, uint64_t offset)
{
    bool fits = base < RULED_REGISTERS && (int64_t)offset == (int32_t)offset;
    return (struct frame_rule){fits ? kind : RULE_OTHER, (uint8_t)base, (int32_t)offset};
}

/* That of a register gives the place where it is saved, and that of the CFA the value. */
static struct frame_rule take_expression(struct frame_program *program, bool is_for_cfa)
{
    uint64_t size = take_leb128(program, false);
    const uint8_t *first = take_bytes(program, size), *end = program->next;
    if (!first || !size || *first < DW_OP_breg0 || *first > DW_OP_breg31)
        return (struct frame_rule){.kind = RULE_OTHER};
    program->next = first + 1;
    uint64_t offset = take_leb128(program, true);
    bool is_place = program->next + is_for_cfa == end && (!is_for_cfa || end[-1] == DW_OP_deref);
    program->next = end;
    return rule_of(is_place ? RULE_AT_BASE : RULE_USES_BASE, *first - DW_OP_breg0, offset);
}

static void set_register(struct frame_program *program, uint64_t number, struct frame_rule rule)
{
    if (number < RULED_REGISTERS)
        program->rules.registers[number] = rule;
}

static void take_register_rule(struct frame_program *program, unsigned opcode, uint64_t number)
{
    struct frame_rule rule = {.kind = RULE_OTHER};
    uint64_t factor = (uint64_t)program->data_factor;
    switch (opcode) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        rule = rule_of(RULE_AT_CFA, 0,
                       take_leb128(program, opcode == DW_CFA_offset_extended_sf) * factor);
        break;
    case DW_CFA_GNU_negative_offset_extended:
        rule = rule_of(RULE_AT_CFA, 0, -take_leb128(program, false) * factor);
        break;
    case DW_CFA_restore_extended:
        rule = program->initial.registers[number % RULED_REGISTERS];
        break;
    case DW_CFA_undefined:
    case DW_CFA_same_value:
        rule.kind = RULE_NONE;
        break;
    case DW_CFA_expression:
        rule = take_expression(program, false);
        break;
    case DW_CFA_val_expression:
        take_expression(program, false);
        break;
    case DW_CFA_register:
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        take_leb128(program, false);
        break;
    default:
        program->has_failed = true;
    }
    set_register(program, number, rule);
}

static void take_cfa_rule(struct frame_program *program, unsigned opcode)
{
    struct frame_rule *cfa = &program->rules.cfa;
    bool is_whole = opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_sf;
    bool is_factored = opcode == DW_CFA_def_cfa_sf || opcode == DW_CFA_def_cfa_offset_sf;
    bool keeps_offset = opcode == DW_CFA_def_cfa_register;
    program->has_failed |= !is_whole && cfa->kind != RULE_IS_BASE;
    uint64_t base = is_whole || keeps_offset ? take_leb128(program, false) : cfa->base;
    uint64_t offset = keeps_offset ? (uint64_t)cfa->offset : take_leb128(program, is_factored);
    *cfa = rule_of(RULE_IS_BASE, base, is_factored ? offset * program->data_factor : offset);
}

/* Returns how far the instruction advances, in the CIE's units. */
static uint64_t take_instruction(struct frame_program *program)
{
    unsigned opcode = *program->next++, operand = opcode & OPERAND_IN_OPCODE;
    switch (opcode - operand ?: opcode) {
    case DW_CFA_advance_loc:
        return operand;
    case DW_CFA_advance_loc1:
        return take_fixed(program, 1);
    case DW_CFA_advance_loc2:
        return take_fixed(program, 2);
    case DW_CFA_advance_loc4:
        return take_fixed(program, 4);
    case DW_CFA_offset:
        take_register_rule(program, DW_CFA_offset_extended, operand);
        break;
    case DW_CFA_restore:
        take_register_rule(program, DW_CFA_restore_extended, operand);
        break;
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
    case DW_CFA_def_cfa_register:
    case DW_CFA_def_cfa_offset:
    case DW_CFA_def_cfa_offset_sf:
        take_cfa_rule(program, opcode);
        break;
    case DW_CFA_def_cfa_expression:
        program->rules.cfa = take_expression(program, true);
        break;
    case DW_CFA_remember_state:
        if (!(program->has_failed |= program->remembered_count == MOST_REMEMBERED_RULES))
            program->remembered[program->remembered_count++] = program->rules;
        break;
    case DW_CFA_restore_state:
        if (!(program->has_failed |= program->remembered_count == 0))
            program->rules = program->remembered[--program->remembered_count];
        break;
    case DW_CFA_GNU_args_size:
        take_leb128(program, false);
        break;
    case DW_CFA_nop:
        break;
    default:
        take_register_rule(program, opcode, take_leb128(program, false));
    }
    return 0;
}

bool frame_program_reach(struct frame_program *program, uint64_t offset)
{
    if (offset >= program->size)
        return false;
    while (program->end <= offset && !program->has_failed) {
        program->start = program->end;
        program->end = program->next == program->last
                           ? program->size
                           : program->end + take_instruction(program) * program->code_factor;
        program->has_failed |= program->end < program->start;
    }
    return !program->has_failed;
}

static unsigned encoded_bytes(struct frame_program *program)
{
    unsigned format = take_fixed(program, 1) & 7;
    program->has_failed |= format == DW_EH_PE_uleb128 || format > DW_EH_PE_udata8;
    return format == DW_EH_PE_udata2 ? 2 : format == DW_EH_PE_udata4 ? 4 : 8;
}

static bool read_entry(const struct elf_object *object, uint64_t offset, Dwarf_CFI_Entry *entry)
{
    Elf_Data file = {.d_buf = (void *)object->file, .d_size = object->file_size};
    Dwarf_Off next;
    return dwarf_next_cfi(object->header->e_ident, &file, true, offset, &next, entry) == 0;
}

static bool read_common_entry(struct frame_program *program, const struct elf_object *object,
                              uint64_t offset)
{
    Dwarf_CFI_Entry entry;
    program->common_entry = 0;
    if (!read_entry(object, offset, &entry) || !dwarf_cfi_cie_p(&entry) ||
        entry.cie.return_address_register >= RULED_REGISTERS ||
        entry.cie.initial_instructions > entry.cie.initial_instructions_end)
        return false;
    program->code_factor = entry.cie.code_alignment_factor;
    program->data_factor = entry.cie.data_alignment_factor;
    program->return_column = (unsigned)entry.cie.return_address_register;
    program->has_augmentation = *entry.cie.augmentation == 'z';
    program->is_signal_frame = strchr(entry.cie.augmentation, 'S');
    program->address_bytes = sizeof(uint64_t);
    program->next = entry.cie.augmentation_data;
    program->last = entry.cie.initial_instructions;
    for (const char *letter = entry.cie.augmentation; program->has_augmentation && *++letter;) {
        if (*letter == 'R')
            program->address_bytes = encoded_bytes(program);
        else if (*letter == 'P' || *letter == 'L')
            take_bytes(program, *letter == 'P' ? encoded_bytes(program) : 1);
    }
    program->next = entry.cie.initial_instructions;
    program->last = entry.cie.initial_instructions_end;
    program->initial = program->rules = (struct frame_rules){0};
    while (program->next != program->last && !program->has_failed)
        program->has_failed |= take_instruction(program) != 0;
    program->initial = program->rules;
    program->common_entry = program->has_failed ? 0 : offset;
    return !program->has_failed;
}

void frame_program_start(struct frame_program *program, const struct elf_object *object,
                         const uint8_t *description)
{
    Dwarf_CFI_Entry entry;
    program->start = program->end = program->size = program->remembered_count = 0;
    program->has_failed = false;
    if (!read_entry(object, (uint64_t)(description - object->file), &entry) ||
        dwarf_cfi_cie_p(&entry) || entry.fde.start > entry.fde.end ||
        !((program->common_entry && program->common_entry == entry.fde.CIE_pointer) ||
          read_common_entry(program, object, entry.fde.CIE_pointer)))
        return;
    program->rules = program->initial;
    program->remembered_count = 0;
    program->next = entry.fde.start;
    program->last = entry.fde.end;
    take_bytes(program, program->address_bytes);
    program->size = take_fixed(program, program->address_bytes);
    if (program->has_augmentation)
        take_bytes(program, take_leb128(program, false));
}
