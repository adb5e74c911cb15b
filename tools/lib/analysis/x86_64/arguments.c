/*
 * The System V ABI leaves stack arguments just above the return address, at the CFA. The unwind
 * table gives the CFA at each instruction, so each operand at or above it is an argument. Taking
 * an address there (va_start, a by-value structure) or leaving by a jump that cannot be followed
 * makes the amount unknown, and the runtime then bounds it by the caller's frame.
 */
#include "tools/lib/analysis/x86_64/arguments.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/text.h"

#define RETURN_ADDRESS (-8)
#define SAVED_FRAME_POINTER (-16)
#define NOT_IN_FRAME INT64_MIN

static void need(struct argument_scan *scan, int64_t bytes)
{
    if (bytes > scan->function->stack_bytes)
        scan->function->stack_bytes = bytes < INT32_MAX ? (uint32_t)bytes : STACK_BYTES_UNKNOWN;
}

/* Where a register points, from the CFA. */
static int64_t position_of(const struct argument_scan *scan, const struct frame_row *row,
                           ZydisRegister name)
{
    if ((name == ZYDIS_REGISTER_RSP && row->base == FRAME_AT_SP) ||
        (name == ZYDIS_REGISTER_RBP && row->base == FRAME_AT_FP))
        return -row->offset;
    return name == ZYDIS_REGISTER_RBP && scan->has_frame_pointer ? SAVED_FRAME_POINTER
                                                                 : NOT_IN_FRAME;
}

static void note_access(struct argument_scan *scan, int64_t base,
                        const struct instruction *instruction, int64_t bytes, bool is_written)
{
    if (base == NOT_IN_FRAME)
        return;
    int64_t position = base + displacement_of(instruction);
    need(scan, position + bytes);
    scan->function->writes_arguments |= position >= 0 && is_written;
}

static void note_memory(struct argument_scan *scan, const struct frame_row *row,
                        const struct instruction *instruction, const struct form_operand *operand)
{
    if (position_of(scan, row, operand->mem.index) != NOT_IN_FRAME)
        need(scan, STACK_BYTES_UNKNOWN);
    int64_t position = position_of(scan, row, operand->mem.base);
    if (position == NOT_IN_FRAME)
        return;
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_MEM && operand->mem.index == ZYDIS_REGISTER_NONE) {
        note_access(scan, position, instruction, operand->size / 8,
                    operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE);
        return;
    }
    position += displacement_of(instruction);
    /* A compiler folds a[i - 10] into a lower base, so an index may reach anywhere. */
    if (position >= RETURN_ADDRESS || operand->mem.index != ZYDIS_REGISTER_NONE)
        need(scan, STACK_BYTES_UNKNOWN);
}

static void note_operands(struct argument_scan *scan, struct instruction *instruction)
{
    const struct frame_row *row = unwind_table_row(&scan->survey->unwind, instruction->address);
    if (row->base != FRAME_AT_SP && row->base != FRAME_AT_FP) {
        need(scan, STACK_BYTES_UNKNOWN);
        return;
    }
    const struct form *form = instruction->form;
    if (form->slot.base) {
        note_access(scan, position_of(scan, row, form->slot.base), instruction, form->slot.bytes,
                    form->slot.is_written);
        return;
    }
    const struct form_operand *operands = operands_of(instruction);
    if (named_register(instruction, 0) == ZYDIS_REGISTER_RSP)
        return;
    for (int i = 0; i < instruction->form->visible_count; i++) {
        if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            note_memory(scan, row, instruction, &operands[i]);
        /* Unoptimized code adds the offset to an index first, and the frame's address last. */
        if (i > 0 && is(instruction, ZYDIS_MNEMONIC_ADD) &&
            position_of(scan, row, whole_register(&operands[i])) != NOT_IN_FRAME)
            need(scan, STACK_BYTES_UNKNOWN);
        if (whole_register(&operands[i]) != ZYDIS_REGISTER_RSP)
            continue;
        int64_t position = position_of(scan, row, ZYDIS_REGISTER_RSP);
        if (position >= RETURN_ADDRESS)
            need(scan, STACK_BYTES_UNKNOWN);
        scan->has_frame_pointer |=
            position == SAVED_FRAME_POINTER && whole_register(&operands[0]) == ZYDIS_REGISTER_RBP;
    }
}

/* A C++ name such as _ZN5Mutex4LockEv. One with templates or substitutions is not read. */
static bool has_no_parameters(const char *name)
{
    const char *at = text_after(name, "_ZNK") ?: text_after(name, "_ZN");
    for (char *rest; at && isdigit((unsigned char)*at);) {
        size_t length = strtoul(at, &rest, 10);
        at = rest + strnlen(rest, length);
    }
    bool is_destructor = at && at[0] == 'D' && isdigit((unsigned char)at[1]);
    return at && strcmp(is_destructor ? at + 2 : at, "Ev") == 0;
}

/* Functions that others often end with. The standards or their names fix their parameters. */
static bool takes_only_registers(const struct symbol *import)
{
    static const char *const names[] = {
        "free",    "malloc", "calloc",  "realloc", "memcpy", "memmove", "memset", "memcmp",
        "strlen",  "strcmp", "strncmp", "strdup",  "strchr", "close",   "_ZdlPv", "_ZdaPv",
        "_ZdlPvm", "puts",   "putchar", "fputs",   "fputc",  "fwrite",  "fflush", "fclose"};
    /* These are believed only of the C and C++ runtimes. */
    static const char *const families[] = {"pthread_", "sem_", "clock_", "mem",   "__mem",
                                           "strc",     "strn", "strsp",  "strto", "_Zdl",
                                           "_Zda",     "_Znw", "_Zna"};
    bool is_known = has_no_parameters(import->name);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        is_known |= strcmp(names[i], import->name) == 0;
    for (size_t i = 0; import->is_from_c_runtime && i < COUNT_OF(families); i++)
        is_known |= text_after(import->name, families[i]) != NULL;
    return is_known;
}

/* If the slot is bound to a symbol, notes the jump through it. */
static bool note_slot(struct argument_scan *scan, const struct instruction *jump)
{
    const struct relocation *slot = object_relocation_at(scan->survey->object, target_of(jump));
    if (!jump->is_rip_relative || !slot || !slot->symbol)
        return false;
    /* Whatever takes the place of our own definition has its parameters. */
    if (slot->symbol->defined && slot->symbol->type == STT_FUNC)
        survey_note_jump(scan->survey, scan->function, slot->target);
    else if (!takes_only_registers(slot->symbol))
        need(scan, STACK_BYTES_UNKNOWN);
    return true;
}

static void note_direct_jump(struct argument_scan *scan, uint32_t target)
{
    const struct extent *own = &scan->function->extent;
    if (target >= own->start && target < own->end)
        return;
    struct instruction first;
    bool decoded = decode(scan->survey->object, target, &first);
    if (decoded && is(&first, ZYDIS_MNEMONIC_ENDBR64))
        decoded = decode(scan->survey->object, first.end, &first);
    const struct extent *table = list_at_or_before(&scan->survey->object->linkage_tables, target);
    if (!(decoded && table && target < table->end && first.flow == FLOW_JUMP &&
          note_slot(scan, &first)))
        survey_note_jump(scan->survey, scan->function, target);
}

static bool is_switch(const struct argument_scan *scan, struct instruction *jump)
{
    const struct form_operand *operand = operands_of(jump);
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return scan->has_jump_table && operand->reg.value == scan->summed;
    const struct elf_object *object = scan->survey->object;
    size_t available;
    uint64_t first_case;
    const uint8_t *table =
        object_bytes(object, object_address(object, (uint64_t)displacement_of(jump)), &available);
    if (operand->mem.base != ZYDIS_REGISTER_NONE || available < sizeof first_case)
        return false;
    memcpy(&first_case, table, sizeof first_case);
    uint32_t address = object_address(object, first_case);
    return address > scan->function->extent.start && address < scan->function->extent.end;
}

static void note_indirect_jump(struct argument_scan *scan, struct instruction *jump)
{
    const struct frame_row *row = unwind_table_row(&scan->survey->unwind, jump->address);
    bool has_frame = row->base == FRAME_AT_FP ||
                     (row->base == FRAME_AT_SP && row->offset > arch_dwarf.offset_at_call);
    if (!has_frame && !note_slot(scan, jump) && !is_switch(scan, jump))
        need(scan, STACK_BYTES_UNKNOWN);
}

void arguments_note(struct argument_scan *scan, struct instruction *instruction)
{
    if (instruction->form->is_opaque)
        need(scan, STACK_BYTES_UNKNOWN);
    if (scan->function->stack_bytes == STACK_BYTES_UNKNOWN)
        return;
    if (instruction->form->names_frame)
        note_operands(scan, instruction);
    if (instruction->flow == FLOW_JUMP || instruction->flow == FLOW_BRANCH) {
        if (instruction->is_direct)
            note_direct_jump(scan, target_of(instruction));
        else
            note_indirect_jump(scan, instruction);
    }
    if (instruction->flow != FLOW_NEXT)
        scan->summed = ZYDIS_REGISTER_NONE;
    else if (scan->has_jump_table && is(instruction, ZYDIS_MNEMONIC_ADD) &&
             operands_of(instruction)[1].type == ZYDIS_OPERAND_TYPE_REGISTER)
        scan->summed = whole_register(operands_of(instruction));
}
