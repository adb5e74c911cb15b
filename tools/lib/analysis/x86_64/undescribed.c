/*
 * Reading code that has no unwind table and perhaps no symbol. Assembly keeps constants among its
 * instructions, and patching a constant would corrupt results silently. So bytes that may not be
 * code get no gate.
 */
#include "tools/lib/analysis/x86_64/undescribed.h"

#include <stdlib.h>
#include <string.h>

#include "tools/lib/analysis/x86_64/sequence.h"

#define LONGEST_WALK 4096
#define FUNCTION_ALIGNMENT 16U

/* Free Pascal aligns with zeros, of which an odd one would swallow the next function's start. */
uint32_t undescribed_next(const struct elf_object *object, const struct instruction *instruction)
{
    static const uint8_t zeros[FUNCTION_ALIGNMENT];
    uint32_t end = instruction->end, gap = -end % FUNCTION_ALIGNMENT;
    size_t available;
    const uint8_t *bytes =
        falls_through(instruction) ? NULL : object_bytes(object, end, &available);
    return bytes && gap < available && memcmp(bytes, zeros, gap) == 0 ? end + gap : end;
}

/* Whether a compiler or a person would put this in a user-space function. */
static bool is_ordinary(const struct survey *survey, const struct instruction *instruction)
{
    const struct form *form = instruction->form;
    if (instruction->form->is_opaque)
        return false;
    if (instruction->is_direct && !object_code_at(survey->object, target_of(instruction)))
        return false;
    if (instruction->is_rip_relative && target_of(instruction) >= survey->object->size)
        return false;
    bool is_zeros = instruction->bytes[0] == 0 && instruction->bytes[1] == 0;
    return !is_zeros && !form->is_privileged && form->category != ZYDIS_CATEGORY_IO &&
           form->category != ZYDIS_CATEGORY_IOSTRINGOP &&
           form->category != ZYDIS_CATEGORY_INTERRUPT &&
           !(is(instruction, ZYDIS_MNEMONIC_RET) && form->immediate.size);
}

/* How many bytes the instruction pushes. Sets *lost if it moves the stack some other way. */
static int64_t stack_growth(struct instruction *instruction, bool *lost)
{
    if (instruction->form->category == ZYDIS_CATEGORY_PUSH)
        return sizeof(uint64_t);
    if (instruction->form->category == ZYDIS_CATEGORY_POP)
        return -(int64_t)sizeof(uint64_t);
    const struct form_operand *operands = operands_of(instruction);
    bool names_sp = named_register(instruction, 0) == ZYDIS_REGISTER_RSP;
    if (names_sp && operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        if (is(instruction, ZYDIS_MNEMONIC_SUB))
            return immediate_of(instruction);
        if (is(instruction, ZYDIS_MNEMONIC_ADD))
            return -immediate_of(instruction);
    }
    *lost |= is(instruction, ZYDIS_MNEMONIC_LEAVE) ||
             (names_sp && (operands->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE));
    return 0;
}

/* Follows one path, which must make a call or leave with the stack as it found it. */
bool arch_looks_like_function(const struct survey *survey, uint32_t address)
{
    struct instruction instruction;
    int64_t depth = 0;
    bool lost = false, has_branched = false;
    sequence_place place = sequence_nowhere;
    for (int i = 0; i < LONGEST_WALK && (lost || depth >= 0); i++) {
        if (!decode_in_turn(survey, &place, address, &instruction) ||
            !is_ordinary(survey, &instruction))
            return false;
        if (instruction.flow == FLOW_CALL)
            return true;
        if (instruction.flow == FLOW_STOP)
            return lost || depth == 0;
        /* A switch checks its range first, and may then jump with its frame in place. */
        if (instruction.flow == FLOW_JUMP && !instruction.is_direct)
            return lost || depth == 0 || has_branched;
        if (instruction.flow == FLOW_JUMP && instruction.target < address && has_branched)
            return true;
        has_branched |= instruction.flow == FLOW_BRANCH;
        depth += stack_growth(&instruction, &lost);
        address = instruction.flow == FLOW_JUMP ? target_of(&instruction) : instruction.end;
        place = address == instruction.end ? place : sequence_nowhere;
    }
    return false;
}

/* Without a table, only a straight run to a return that never moves the stack is known. */
struct function arch_undescribed_function(const struct survey *survey, uint32_t address)
{
    const struct function unknown = {.stack_bytes = STACK_BYTES_UNKNOWN};
    struct function function = {0};
    struct instruction instruction;
    sequence_place place = sequence_nowhere;
    for (; decode_in_turn(survey, &place, address, &instruction) && !instruction.form->is_opaque;
         address = instruction.end) {
        if (instruction.flow != FLOW_NEXT)
            return instruction.flow == FLOW_STOP ? function : unknown;
        if (instruction.form->category == ZYDIS_CATEGORY_POP)
            return unknown;
        bool is_push = instruction.form->category == ZYDIS_CATEGORY_PUSH;
        const struct form_operand *operand = operands_of(&instruction);
        for (int i = 0; i < instruction.form->visible_count; i++, operand++) {
            if (is_push || whole_register(operand) == ZYDIS_REGISTER_RSP)
                return unknown;
            if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY ||
                operand->mem.base != ZYDIS_REGISTER_RSP)
                continue;
            int64_t position = displacement_of(&instruction) - arch_dwarf.offset_at_call;
            if (operand->mem.type != ZYDIS_MEMOP_TYPE_MEM || operand->mem.index)
                return unknown;
            if (position + operand->size / 8 > function.stack_bytes)
                function.stack_bytes = (uint32_t)(position + operand->size / 8);
            function.writes_arguments |=
                position >= 0 && (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE);
        }
    }
    return unknown;
}

/* Whether the instructions from here on are ordinary, up to one that goes elsewhere. */
static bool runs_ordinarily(const struct survey *survey, uint32_t address)
{
    struct instruction instruction = {.flow = FLOW_NEXT, .end = address};
    for (int i = 0; i < LONGEST_WALK && instruction.flow == FLOW_NEXT; i++)
        if (!decode(survey->object, instruction.end, &instruction) ||
            !(is_ordinary(survey, &instruction) || instruction.flow == FLOW_STOP))
            return false;
    return true;
}

/* Constants that are read as code are full of short branches, so those prove nothing. */
static bool is_way_in(const struct survey *survey, uint32_t address)
{
    if (survey_has(survey, address, MARK_FUNCTION | MARK_LED_TO))
        return true;
    if (survey_has(survey, address, MARK_TAKEN))
        return survey_has(survey, address, MARK_BOUNDARY) && runs_ordinarily(survey, address);
    /* What is left is a case of a switch. */
    return survey_has(survey, address, MARK_TARGET) && survey_has(survey, address, MARK_BOUNDARY) &&
           !survey_has(survey, address, MARK_BRANCHED);
}

bool *undescribed_find_reached(const struct survey *survey)
{
    bool *is_reached = allocate_zeroed(survey->marks_size);
    LIST(uint32_t) pending = {0};
    for (uint32_t at = 0, end = survey->marks_size;
         (at = survey_next_marked(survey, at, end, MARK_TARGET)) < end; at++)
        if (is_way_in(survey, at))
            list_add(&pending, at);
    while (pending.count) {
        struct instruction instruction;
        for (uint32_t at = pending.items[--pending.count];
             object_code_at(survey->object, at) && !is_reached[at] &&
             !survey_has(survey, at, MARK_DATA) && !survey_function_at(survey, at) &&
             decode(survey->object, at, &instruction) && is_ordinary(survey, &instruction);
             at = instruction.end) {
            is_reached[at] =
                !is(&instruction, ZYDIS_MNEMONIC_SYSCALL) || runs_ordinarily(survey, at);
            if (instruction.is_direct)
                list_add(&pending, target_of(&instruction));
            if (!falls_through(&instruction))
                break;
        }
    }
    free(pending.items);
    return is_reached;
}
