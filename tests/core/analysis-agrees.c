/* Compares the analysis's fast readers with slow ones, over each object that is named. */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/lib/analysis/x86_64/sequence.h"

#define EXPECT(condition)                                                                          \
    if (!(condition))                                                                              \
    errx(1, "%s+0x%x: %s", object.path, at, #condition)

static struct elf_object object;

static void compare_row(const struct frame_row *row, Dwarf_Frame *frame, uint32_t at)
{
    Dwarf_Op storage[3], *rule;
    Dwarf_Addr end;
    size_t length;
    bool is_signal_frame;
    int return_column = dwarf_frame_info(frame, NULL, &end, &is_signal_frame);
    EXPECT(row->end > at && object.base + row->end <= end);
    EXPECT(is_signal_frame == (row->base == FRAME_UNDESCRIBED));
    if (is_signal_frame)
        return;
    EXPECT(dwarf_frame_cfa(frame, &rule, &length) == 0 && length);
    bool is_sum = rule->atom == DW_OP_bregx;
    EXPECT((row->base == FRAME_AT_SP) == (is_sum && rule->number == arch_dwarf.stack_pointer));
    EXPECT((row->base == FRAME_AT_FP) == (is_sum && rule->number == arch_dwarf.frame_pointer));
    EXPECT((row->base == FRAME_REALIGNED) == (rule->atom == DW_OP_breg6));
    EXPECT(!is_sum || row->offset == (int64_t)rule->number2);
    EXPECT(dwarf_frame_register(frame, return_column, storage, &rule, &length) == 0);
    EXPECT(row->has_caller == (length > 0));
    uint32_t slots = 1, saved_count = 0;
    for (const int *number = arch_dwarf.callee_saved; *number >= 0; number++) {
        EXPECT(dwarf_frame_register(frame, *number, storage, &rule, &length) == 0);
        if (length == 2 && rule[1].atom == DW_OP_plus_uconst && -rule[1].number / 8 - 1 < 32)
            slots |= 1U << (-rule[1].number / 8 - 1);
        else
            saved_count += length > 0;
    }
    EXPECT(row->slots == slots && row->has_other_saves == (saved_count > 0));
}

static size_t compare_rows(void)
{
    static struct unwind_table table;
    unwind_table_read(&table, &object);
    Dwarf_CFI *cfi = dwarf_getcfi_elf(object.elf);
    size_t count = 0;
    list_each (function, &table.functions) {
        /* So that the first row is one that lies behind. */
        unwind_table_row(&table, function->end - 1);
        for (uint32_t at = function->start; at < function->end; at = table.latest.end, count++) {
            const struct frame_row *row = unwind_table_row(&table, at);
            for (int i = 0; i < 2; i++, at = row->end - 1) {
                Dwarf_Frame *frame;
                EXPECT(dwarf_cfi_addrframe(cfi, object.base + at, &frame) == 0);
                compare_row(row, frame, at);
                free(frame);
            }
        }
    }
    return count;
}

/* Walks start at arbitrary bytes too, and go on across the ends of the lanes. */
static size_t compare_instructions(void)
{
    struct survey survey = {.object = &object,
                            .marks_size = object.code.items[object.code.count - 1].end};
    arch_read_code(&survey);
    sequence_place place = sequence_nowhere;
    size_t count = 0;
    for (uint32_t at = object.text.start; at < survey.marks_size; count++) {
        struct instruction fast, slow;
        bool is_read = decode_in_turn(&survey, &place, at, &fast);
        EXPECT(is_read == decode(&object, at, &slow));
        EXPECT(!is_read || (fast.end == slow.end && fast.target == slow.target &&
                            fast.form->mnemonic == slow.form->mnemonic));
        bool strays = !is_read || count % 97 == 0;
        at = strays ? at + 1 : fast.end;
        place = strays ? sequence_nowhere : place;
    }
    return count;
}

int main(int count, char **paths)
{
    for (int i = 1; i < count; i++) {
        object_read(&object, open(paths[i], O_RDONLY), paths[i]);
        size_t rows = compare_rows(), instructions = compare_instructions();
        printf("%s: %zu rows, %zu instructions\n", paths[i], rows, instructions);
        if (rows < 10 || instructions < 10)
            errx(1, "%s: too little was compared", paths[i]);
    }
}
