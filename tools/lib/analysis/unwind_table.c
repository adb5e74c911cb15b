#include "tools/lib/analysis/unwind_table.h"

#include <dwarf.h>
#include <stdlib.h>

#include "base/numbers.h"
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
    /* `objcopy -R .eh_frame` leaves the index behind, and Bun is built so. */
    size_t available;
    uint64_t frames =
        segment->p_vaddr + offsetof(struct frame_index, frames) + (uint64_t)index->frames;
    if (!object_bytes(object, object_address(object, frames), &available))
        return;
    object_table(object, segment->p_vaddr, sizeof *index + index->count * sizeof *index->entries);
    for (size_t i = 0; i < index->count; i++) {
        uint64_t function = segment->p_vaddr + (uint64_t)index->entries[i].function;
        uint64_t description = segment->p_vaddr + (uint64_t)index->entries[i].description;
        uint32_t start = object_address(object, function);
        const struct extent *code = object_code_at(object, start);
        uint64_t end = start + described_length(object, description);
        if (code && end > start)
            list_add(&table->descriptions, {start, (uint32_t)least(end, code->end) - start,
                                            object_table(object, description, 1)});
    }
}

void unwind_table_read(struct unwind_table *table, const struct elf_object *object)
{
    *table = (struct unwind_table){.object = object};
    const Elf64_Phdr *segment = object_segment(object, PT_GNU_EH_FRAME);
    if (segment)
        read_functions(table, segment);
    list_sort(&table->descriptions);

    list_each (description, &table->descriptions) {
        size_t kept = table->functions.count;
        struct extent *previous = kept ? &table->functions.items[kept - 1] : NULL;
        if (previous && previous->start == description->function)
            continue;
        if (previous && previous->end > description->function)
            previous->end = description->function;
        table->descriptions.items[kept] = *description;
        list_add(&table->functions,
                 {description->function, description->function + description->size});
    }
    table->descriptions.count = table->functions.count;
}

void unwind_table_free(struct unwind_table *table)
{
    free(table->functions.items);
    free(table->descriptions.items);
}

static void read_frame_address(struct frame_rule cfa, struct frame_row *row)
{
    row->base = FRAME_OTHER;
    if (cfa.kind == RULE_IS_BASE) {
        row->offset = cfa.offset;
        if (cfa.base == arch_dwarf.stack_pointer)
            row->base = FRAME_AT_SP;
        else if (cfa.base == arch_dwarf.frame_pointer)
            row->base = FRAME_AT_FP;
    } else if ((cfa.kind == RULE_AT_BASE || cfa.kind == RULE_USES_BASE) &&
               cfa.base == arch_dwarf.frame_pointer) {
        row->base = FRAME_REALIGNED;
    }
}

/* Counts only an unbroken run of slots: code may keep other things between saved registers. */
static void read_saved_registers(const struct frame_program *program, struct frame_row *row)
{
    row->has_caller = program->rules.registers[program->return_column].kind != RULE_NONE;
    uint64_t slots = 1;
    for (const int *number = arch_dwarf.callee_saved; *number >= 0; number++) {
        struct frame_rule rule = program->rules.registers[*number];
        if (rule.kind == RULE_NONE)
            continue;
        uint64_t slot =
            rule.kind == RULE_AT_CFA ? -(uint64_t)rule.offset / sizeof(uint64_t) - 1 : UINT64_MAX;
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

/* Returns the word below the frame pointer that a rule names, as a bit; or 0. */
static uint32_t slot_below_frame_pointer(struct frame_rule rule)
{
    uint64_t slot = -(uint64_t)rule.offset / sizeof(uint64_t);
    return rule.kind == RULE_AT_BASE && rule.base == arch_dwarf.frame_pointer && slot < 32
               ? 1U << slot
               : 0;
}

/* GCC then keeps the CFA among the saved registers, and the caller's frame pointer just above. */
static void read_realigned(const struct frame_rules *rules, struct frame_row *row)
{
    uint32_t slots = slot_below_frame_pointer(rules->cfa);
    if (!slots)
        return;
    for (const int *number = arch_dwarf.callee_saved; *number >= 0; number++) {
        if (rules->registers[*number].kind == RULE_NONE)
            continue;
        uint32_t slot = slot_below_frame_pointer(rules->registers[*number]);
        if (!slot || (slot == 1) != (*number == (int)arch_dwarf.frame_pointer))
            return;
        slots |= slot;
    }
    row->realigned_slots = slots & 1 ? slots : 0;
    row->realigned_offset = rules->cfa.offset;
}

static const struct frame_description *description_at(const struct unwind_table *table,
                                                      uint32_t address)
{
    const struct frame_description *near = table->in_hand;
    const struct frame_description *end = table->descriptions.items + table->descriptions.count;
    for (int i = 0; i < 2 && near && near + 1 != end && near->function <= address; i++, near++)
        if (near[1].function > address)
            return near;
    return list_at_or_before(&table->descriptions, address);
}

void unwind_table_find_row(struct unwind_table *table, uint32_t address)
{
    struct frame_row *row = &table->latest;
    struct frame_program *program = &table->program;
    const struct frame_description *description = description_at(table, address);
    *row = (struct frame_row){.start = address, .end = address + 1};
    if (!description)
        return;
    if (description != table->in_hand || address - description->function < program->start)
        frame_program_start(program, table->object, description->entry);
    table->in_hand = description;
    if (!frame_program_reach(program, address - description->function))
        return;
    uint32_t end = table->functions.items[description - table->descriptions.items].end;
    row->end = (uint32_t)greatest(least(description->function + program->end, end), row->end);
    if (!program->is_signal_frame) {
        read_frame_address(program->rules.cfa, row);
        read_saved_registers(program, row);
    }
    if (row->base == FRAME_REALIGNED)
        read_realigned(&program->rules, row);
}
