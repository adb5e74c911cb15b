/* Finds the instructions that name an address among a program's copies of variables (copies.h). */
#include "tools/lib/analysis/x86_64/data_uses.h"

#include <string.h>

#include "base/numbers.h"
#include "tools/lib/analysis/x86_64/hazards.h"

/* How soon after an address is computed an index is looked for. */
#define INDEX_WINDOW 12
#define LONGEST_IMMEDIATE 4

static bool is_near_copies(const struct survey *survey, uint64_t address)
{
    return address - survey->near_copies.start <
           survey->near_copies.end - survey->near_copies.start;
}

static bool is_indexed(const struct elf_object *object, const struct instruction *load)
{
    ZydisRegister pointer = named_register(load, 0);
    struct instruction next = *load;
    for (int i = 0; i < INDEX_WINDOW && falls_through(&next) && next.flow != FLOW_CALL &&
                    decode(object, next.end, &next);
         i++) {
        const struct form_operand *operands = operands_of(&next);
        for (int k = 0; k < next.form->visible_count && !is_padding(&next); k++)
            if ((operands[k].type == ZYDIS_OPERAND_TYPE_MEMORY && operands[k].mem.index &&
                 (operands[k].mem.base == pointer || operands[k].mem.index == pointer)) ||
                (is(&next, ZYDIS_MNEMONIC_ADD) && whole_register(operands + k) == pointer))
                return true;
        if (named_register(&next, 0) == pointer)
            break;
    }
    return false;
}

/*
 * GCC's start-up code compares the two ends of a table that is empty, and lies where the copies
 * start. That code has no unwind table, and loads one end right after the other.
 */
static bool is_end_of_empty_table(const struct survey *survey, const struct instruction *load)
{
    struct instruction other;
    for (int side = -1; side <= 1 && !survey_function_at(survey, load->address); side += 2)
        if (decode(survey->object, load->address + side * load->form->length, &other) &&
            is(&other, ZYDIS_MNEMONIC_LEA) && other.target == load->target)
            return true;
    return false;
}

void data_uses_note(struct survey *survey, const struct instruction *instruction)
{
    bool is_pointer = is(instruction, ZYDIS_MNEMONIC_LEA);
    if (!is_near_copies(survey, (uint64_t)instruction->target))
        return;
    bool is_ignored = is_pointer && is_end_of_empty_table(survey, instruction);
    list_add(&survey->data_uses,
             {instruction->address + instruction->form->displacement.offset,
              is_ignored ? 0 : target_of(instruction), is_pointer && !is_ignored,
              is_pointer && is_indexed(survey->object, instruction)});
}

void arch_each_stray_use(const struct survey *survey, void (*found)(uint32_t, void *),
                         void *argument)
{
    list_each (code, &survey->object->code) {
        size_t available;
        const uint8_t *bytes = object_bytes(survey->object, code->start, &available);
        int32_t distance;
        for (uint32_t at = 1; at + sizeof distance <= code->end - code->start; at++) {
            memcpy(&distance, bytes + at, sizeof distance);
            uint32_t field = code->start + at, target = field + sizeof distance + distance;
            /* The byte before the distance says that it counts from the next instruction. */
            if (!is_near_copies(survey, target) || (bytes[at - 1] & 0xc7) != 0x05)
                continue;
            const struct data_use *use = list_at_or_before(&survey->data_uses, field);
            for (uint32_t rest = 0; (!use || use->field != field) && rest <= LONGEST_IMMEDIATE;
                 rest++)
                found(target + rest, argument);
        }
    }
}

bool arch_change_makes_hazard(const uint8_t *field, const uint8_t *end, int64_t change)
{
    /* An opcode and the byte that names its operand come before the distance. */
    uint8_t bytes[2 + 2 * sizeof(uint32_t)] = {0};
    uint32_t distance;
    memcpy(bytes, field - 2, least(sizeof bytes, (size_t)(end - field) + 2));
    memcpy(&distance, field, sizeof distance);
    distance += (uint32_t)change;
    memcpy(bytes + 2, &distance, sizeof distance);
    return hazards_lie_in(bytes, bytes + sizeof bytes);
}
