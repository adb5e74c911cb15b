/*
 * An object's call-frame information: where its functions are, and how their frames are laid out.
 */
#ifndef ANALYSIS_UNWIND_TABLE_H
#define ANALYSIS_UNWIND_TABLE_H

#include "tools/lib/analysis/frame_rules.h"

enum frame_base {
    FRAME_UNDESCRIBED,
    FRAME_AT_SP,
    FRAME_AT_FP,
    FRAME_REALIGNED, /* Found by an expression over the frame pointer. */
    FRAME_OTHER,
};

/* The canonical frame address (CFA), where stack arguments start, is `base` plus `offset`. */
struct frame_row {
    uint32_t start, end;
    enum frame_base base;
    int64_t offset;
    int64_t saved_bytes; /* Just below the CFA: the return address and saved registers. */
    uint32_t slots;      /* Bit N: one of those is the word N below the return address. */
    uint32_t frame_pointer_slot;
    uint32_t
        realigned_slots; /* Bit N: the word N below the frame pointer is saved. 0 if unknown. */
    int32_t realigned_offset; /* From the frame pointer to the one that holds the CFA. */
    bool has_caller, has_other_saves;
};

struct frame_description {
    uint32_t function, size;
    const uint8_t *entry;
};

struct unwind_table {
    const struct elf_object *object;
    LIST(struct extent) functions; /* Sorted, and clipped so that none overlap. */
    struct frame_row latest;
    LIST(struct frame_description) descriptions; /* One for each function. */
    const struct frame_description *in_hand;     /* Whose program this is. */
    struct frame_program program;
};

void unwind_table_read(struct unwind_table *table, const struct elf_object *object);
void unwind_table_free(struct unwind_table *table);
void unwind_table_find_row(struct unwind_table *table, uint32_t address);

/* Valid until the next call. It is fastest to ask in the order of the addresses. */
static inline const struct frame_row *unwind_table_row(struct unwind_table *table, uint32_t address)
{
    if (address < table->latest.start || address >= table->latest.end)
        unwind_table_find_row(table, address);
    return &table->latest;
}

#endif
