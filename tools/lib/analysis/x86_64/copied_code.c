#include "tools/lib/analysis/x86_64/copied_code.h"

#include <stdlib.h>

#include "tools/lib/analysis/x86_64/undescribed.h"

/* How soon after an address is computed its use shows that it is not to be called. */
#define USE_WINDOW 12
#define SMALLEST_BLOB_BYTES (32 * 1024)
/* Tables among the code read as a few references, and a neighbour may have some of its own. */
#define BYTES_FOR_EACH_LINK 4096

static uint32_t bit_of(ZydisRegister whole)
{
    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15
               ? 1U << (whole - ZYDIS_REGISTER_RAX)
               : 0;
}

static bool copies_from_second_argument(const struct elf_object *object,
                                        const struct instruction *call)
{
    static const char *const names[] = {"memcpy",        "memmove", "mempcpy", "__memcpy_chk",
                                        "__memmove_chk", "write",   "pwrite",  "pwrite64"};
    const struct relocation *slot = slot_of(object, call);
    for (size_t i = 0; slot && slot->symbol && i < sizeof names / sizeof *names; i++)
        if (strcmp(slot->symbol->name, names[i]) == 0)
            return true;
    return false;
}

enum use {
    USE_UNKNOWN,
    USE_AS_TABLE,
    USE_AS_SOURCE
};

static enum use first_use(const struct elf_object *object, const struct instruction *load)
{
    uint32_t holders = bit_of(named_register(load, 0));
    struct instruction next = {.end = load->end};
    for (int i = 0; holders && i < USE_WINDOW && decode(object, next.end, &next); i++) {
        const struct form_operand *operands = operands_of(&next);
        for (int k = 0; k < next.form->operand_count && !is_padding(&next); k++)
            if (operands[k].type == ZYDIS_OPERAND_TYPE_MEMORY &&
                (holders & (bit_of(operands[k].mem.base) | bit_of(operands[k].mem.index))))
                return USE_AS_TABLE;
        bool is_second = holders & bit_of(named_register(&next, 1));
        if (is_second && is(&next, ZYDIS_MNEMONIC_SUB))
            return USE_AS_SOURCE;
        if (next.flow == FLOW_CALL || !falls_through(&next))
            return (holders & bit_of(ZYDIS_REGISTER_RSI)) &&
                           copies_from_second_argument(object, &next)
                       ? USE_AS_SOURCE
                       : USE_UNKNOWN;
        uint32_t first = bit_of(named_register(&next, 0));
        holders = is_second && is(&next, ZYDIS_MNEMONIC_MOV) ? holders | first : holders & ~first;
    }
    return USE_UNKNOWN;
}

void copied_code_note_address(struct survey *survey, const struct instruction *load,
                              uint32_t address)
{
    enum use use = first_use(survey->object, load);
    bool is_spared =
        use == USE_AS_SOURCE && !survey->gates_all && !survey_function_at(survey, address);
    survey->spares_copied_code |= is_spared;
    if (is_spared || use == USE_AS_TABLE)
        survey_mark(survey, address, MARK_DATA);
}

/*
 * A large body of code is there to be copied if it refers to next to nothing outside itself, and
 * next to nothing points into it. In a program at a fixed address, any number may seem to.
 */
static bool is_blob(const struct survey *survey, struct extent extent)
{
    const struct elf_object *object = survey->object;
    uint32_t size = extent.end - extent.start, links = 0, most = size / BYTES_FOR_EACH_LINK;
    bool *is_own_label = allocate_zeroed(size);
    struct instruction instruction;
    for (uint32_t at = extent.start; at < extent.end && links <= most;) {
        if (!decode(object, at++, &instruction))
            continue;
        uint32_t target = target_of(&instruction);
        if (target - extent.start < size)
            is_own_label[target - extent.start] |= instruction.is_rip_relative;
        else
            links += target < object->size;
        at = undescribed_next(object, &instruction);
    }
    for (uint32_t at = extent.start;
         links <= most && !object_is_position_dependent(object) &&
         (at = survey_next_marked(survey, at, extent.end, MARK_TAKEN)) < extent.end;
         at++)
        links += !is_own_label[at - extent.start];
    free(is_own_label);
    return links <= most;
}

void arch_mark_copied_code(struct survey *survey, struct extent extent)
{
    if (survey->gates_all || extent.end - extent.start < SMALLEST_BLOB_BYTES ||
        !is_blob(survey, extent))
        return;
    survey->spares_copied_code = true;
    for (uint32_t at = extent.start;
         (at = survey_next_marked(survey, at, extent.end, MARK_TAKEN | MARK_DESCRIBED)) <
         extent.end;
         at++) {
        struct function *function = survey_function_at(survey, at);
        if (function)
            function->is_copied = true;
        survey_mark(survey, at, MARK_DATA);
    }
}
