#include "tools/lib/analysis/unwind_table.h"

#include <dwarf.h>
#include <stdlib.h>

#include "tools/lib/analysis/arch.h"

/* The index in PT_GNU_EH_FRAME, in the one form that unwinders search. */
struct frame_index {
    uint8_t version, frames_encoding, count_encoding, entry_encoding;
    int32_t frames;
    uint32_t count;
    struct {
        int32_t function, description;
    } entries[];
};

/*
 * A description holds its length, its CIE, and then the function's start and size: of 32 bits each,
 * or of 64 in the large code model, where the fourth word is the start's upper half.
 */
static uint64_t described_length(const struct elf_object *object, uint64_t description)
{
    const uint32_t *words = object_table(object, description, 5 * sizeof *words);
    return words[3] == 0 || words[3] == UINT32_MAX ? words[4] : words[3];
}

static void read_functions(struct unwind_table *table, const Elf64_Phdr *segment)
{
    const struct elf_object *object = table->object;
    const struct frame_index *index = object_table(object, segment->p_vaddr, segment->p_filesz);
    if (segment->p_filesz < sizeof *index || index->count_encoding != DW_EH_PE_udata4 ||
        index->entry_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return;
    object_table(object, segment->p_vaddr, sizeof *index + index->count * sizeof *index->entries);
    for (size_t i = 0; i < index->count; i++) {
        uint64_t function = segment->p_vaddr + (uint64_t)index->entries[i].function;
        uint64_t description = segment->p_vaddr + (uint64_t)index->entries[i].description;
        uint32_t start = object_address(object, function);
        const struct extent *code = object_code_at(object, start);
        uint64_t end = start + described_length(object, description);
        if (code && end > start)
            list_add(&table->functions, {start, end < code->end ? (uint32_t)end : code->end});
    }
}

void unwind_table_read(struct unwind_table *table, const struct elf_object *object)
{
    *table = (struct unwind_table){.object = object, .cfi = dwarf_getcfi_elf(object->elf)};
    const Elf64_Phdr *segment = object_segment(object, PT_GNU_EH_FRAME);
    if (table->cfi && segment)
        read_functions(table, segment);
    list_sort(&table->functions);

    size_t kept = 0;
    list_each (function, &table->functions) {
        struct extent *previous = kept ? &table->functions.items[kept - 1] : NULL;
        if (previous && previous->start == function->start)
            continue;
        if (previous && previous->end > function->start)
            previous->end = function->start;
        table->functions.items[kept++] = *function;
    }
    table->functions.count = kept;
}

static void read_frame_address(Dwarf_Frame *frame, struct frame_row *row)
{
    Dwarf_Op *rule;
    size_t length;
    row->base = FRAME_OTHER;
    if (dwarf_frame_cfa(frame, &rule, &length) != 0 || length == 0)
        return;
    if (length == 1 && rule->atom == DW_OP_bregx) {
        row->offset = (int64_t)rule->number2;
        if (rule->number == arch_dwarf.stack_pointer)
            row->base = FRAME_AT_SP;
        else if (rule->number == arch_dwarf.frame_pointer)
            row->base = FRAME_AT_FP;
    } else if (rule->atom == DW_OP_breg0 + arch_dwarf.frame_pointer) {
        row->base = FRAME_REALIGNED;
    }
}

/* Counts only an unbroken run of slots: code may keep other things between saved registers. */
static void read_saved_registers(Dwarf_Frame *frame, int return_column, struct frame_row *row)
{
    Dwarf_Op storage[3], *rule;
    size_t length;
    row->has_caller =
        dwarf_frame_register(frame, return_column, storage, &rule, &length) == 0 && length > 0;
    uint64_t slots = 1;
    for (const int *number = arch_dwarf.callee_saved; *number >= 0; number++) {
        if (dwarf_frame_register(frame, *number, storage, &rule, &length) != 0 || length == 0)
            continue;
        bool is_in_slot = length == 2 && rule[0].atom == DW_OP_call_frame_cfa &&
                          rule[1].atom == DW_OP_plus_uconst;
        uint64_t slot = is_in_slot ? -rule[1].number / sizeof(uint64_t) - 1 : UINT64_MAX;
        if (slot < 32)
            slots |= 1ULL << slot;
        else
            row->has_other_saves = true;
        if (*number == (int)arch_dwarf.frame_pointer)
            row->frame_pointer_slot = (uint32_t)slot;
    }
    row->slots = (uint32_t)slots;
    row->saved_bytes = __builtin_ctzll(~slots) * (int64_t)sizeof(uint64_t);
}

/* Returns the word below the frame pointer that an operation names, as a bit; or 0. */
static uint32_t slot_below_frame_pointer(const Dwarf_Op *operation)
{
    uint64_t slot = -operation->number / sizeof(uint64_t);
    return operation->atom == DW_OP_breg0 + arch_dwarf.frame_pointer && slot < 32 ? 1U << slot : 0;
}

/* GCC then keeps the CFA among the saved registers, and the caller's frame pointer just above. */
static void read_realigned(Dwarf_Frame *frame, struct frame_row *row)
{
    Dwarf_Op storage[3], *rule;
    size_t length;
    if (dwarf_frame_cfa(frame, &rule, &length) != 0 || length != 2 || rule[1].atom != DW_OP_deref ||
        !slot_below_frame_pointer(rule))
        return;
    int32_t address_offset = (int32_t)rule->number;
    uint32_t slots = slot_below_frame_pointer(rule);
    for (const int *number = arch_dwarf.callee_saved; *number >= 0; number++) {
        if (dwarf_frame_register(frame, *number, storage, &rule, &length) != 0 || length == 0)
            continue;
        uint32_t slot = slot_below_frame_pointer(&rule[length - 1]);
        if (!slot || (slot == 1) != (*number == (int)arch_dwarf.frame_pointer))
            return;
        slots |= slot;
    }
    row->realigned_slots = slots & 1 ? slots : 0;
    row->realigned_offset = address_offset;
}

const struct frame_row *unwind_table_row(struct unwind_table *table, uint32_t address)
{
    struct frame_row *row = &table->latest;
    if (address >= row->start && address < row->end)
        return row;
    *row = (struct frame_row){.start = address, .end = address + 1};
    Dwarf_Frame *frame;
    if (dwarf_cfi_addrframe(table->cfi, table->object->base + address, &frame) != 0)
        return row;
    Dwarf_Addr end;
    bool is_signal_frame;
    int return_column = dwarf_frame_info(frame, NULL, &end, &is_signal_frame);
    row->end = (uint32_t)(end - table->object->base);
    if (!is_signal_frame) {
        read_frame_address(frame, row);
        read_saved_registers(frame, return_column, row);
    }
    if (row->base == FRAME_REALIGNED)
        read_realigned(frame, row);
    free(frame);
    return row;
}
