/*
 * A compiler puts a call's stack arguments at the bottom of the frame, below all locals. It pushes
 * them, or stores them by way of rsp. So they end where the highest such write does, or sooner if a
 * local is known to lie lower: a word that is read after a call, or whose address is given to one.
 * Nothing is concluded from a gap, since an argument that has no value is not written.
 *
 * A place is an offset from the CFA, and so is negative.
 */
#include "tools/lib/analysis/x86_64/outgoing.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "base/text.h"
#include "tools/lib/address_map.h"
#include "tools/lib/analysis/x86_64/sequence.h"

#define WORD 8
#define SAVED_FRAME_POINTER (-16)
#define REGISTER_COUNT 16
/* As bits, by their numbers from ZYDIS_REGISTER_RAX: rcx, rdx, rsi, rdi, r8 and r9. */
#define ARGUMENT_REGISTERS 0x3c6U
#define SAVED_REGISTERS 0xf028U

struct write {
    int64_t start, end;
    bool is_push;
};

struct call {
    uint32_t address;
    int64_t sp, saves; /* The second is the place of the lowest saved register. */
};

struct reading {
    struct survey *survey;
    int64_t sp;
    bool has_frame_pointer, is_unclear;
    LIST(struct write) writes;
    LIST(struct call) calls;
    int64_t lowest_local;
    uint64_t written; /* A bit for each word, modulo 64, since the last call. */
    bool has_third_argument;
    /* The registers that hold an address in the frame, and have not been used for anything else. */
    unsigned pointers;
    int64_t pointed_at[REGISTER_COUNT];
    /* With a frame pointer the unwind table does not follow rsp, so each branch hands it on. */
    struct address_map sp_at;
    int64_t sp_at_last_branch; /* Or call. It serves where no branch is seen to lead. */
};

static unsigned bit_of(ZydisRegister name)
{
    unsigned number = (unsigned)name - ZYDIS_REGISTER_RAX;
    return number < REGISTER_COUNT ? 1U << number : 0;
}

static uint64_t words_of(int64_t start, int64_t end)
{
    uint64_t words = 0;
    for (int64_t at = start & -WORD; at < end; at += WORD)
        words |= 1ULL << ((uint64_t)at / WORD % 64);
    return words;
}

static void note_write(struct reading *reading, int64_t start, int64_t end, bool is_push)
{
    list_add(&reading->writes, {start, end, is_push});
    reading->written |= words_of(start, end);
}

static void note_local(struct reading *reading, int64_t place)
{
    /* There, a wrong guess at rsp would move the word. Locals are mostly reached through rbp. */
    if (!reading->has_frame_pointer && place < reading->lowest_local)
        reading->lowest_local = place;
}

/* A structure may be copied to that address, to be an argument. */
static void note_address(struct reading *reading, const struct instruction *instruction,
                         int64_t place, bool is_exact)
{
    list_add(&reading->writes, {place, 0, false});
    const struct form_operand *to = operands_of(instruction);
    if (is_exact && to->size == 64 && bit_of(whole_register(to))) {
        reading->pointers |= bit_of(whole_register(to));
        reading->pointed_at[whole_register(to) - ZYDIS_REGISTER_RAX] = place;
    }
}

/* Compilers call these themselves to fill in an argument. */
static bool may_copy(const struct reading *reading, const struct instruction *call)
{
    static const char *const copiers[] = {"memcpy", "memmove", "memset", "bzero", "__mem"};
    const struct relocation *slot = slot_of(reading->survey->object, call);
    if (!slot || !slot->symbol)
        return reading->has_third_argument; /* An object may have its own, with no name. */
    for (size_t i = 0; i < COUNT_OF(copiers); i++)
        if (text_after(slot->symbol->name, copiers[i]))
            return true;
    return false;
}

static void note_call(struct reading *reading, const struct instruction *call,
                      const struct frame_row *row)
{
    list_add(&reading->calls, {call->address, reading->sp, -row->saved_bytes});
    unsigned given = reading->pointers & ARGUMENT_REGISTERS;
    if (given && may_copy(reading, call))
        given = 0;
    for (; given; given &= given - 1)
        note_local(reading, reading->pointed_at[__builtin_ctz(given)]);
    reading->pointers &= SAVED_REGISTERS;
    reading->written = 0;
    reading->has_third_argument = false;
}

/* Code that copies an argument through a register may leave the address in others. */
static void follow_pointers(struct reading *reading, const struct instruction *instruction)
{
    const struct form_operand *operands = operands_of(instruction);
    unsigned used = 0, changed = 0, source = bit_of(whole_register(operands + 1));
    for (int i = 0; i < instruction->form->operand_count; i++) {
        const struct form_operand *operand = &operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            used |= bit_of(operand->mem.base) | bit_of(operand->mem.index);
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
            used |= bit_of(whole_register(operand));
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            changed |= bit_of(whole_register(operand));
    }
    if (is(instruction, ZYDIS_MNEMONIC_MOV) && changed && operands->size == 64 &&
        (source & reading->pointers)) {
        reading->pointed_at[__builtin_ctz(changed)] = reading->pointed_at[__builtin_ctz(source)];
        reading->pointers |= changed;
    } else {
        reading->pointers &= used & reading->pointers ? 0 : ~changed;
    }
}

static void note_change_of_sp(struct reading *reading, const struct instruction *instruction)
{
    const struct form_operand *source = operands_of(instruction) + 1;
    bool is_constant = source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    ZydisRegister base = is(instruction, ZYDIS_MNEMONIC_MOV) ? whole_register(source)
                         : is(instruction, ZYDIS_MNEMONIC_LEA) && !source->mem.index
                             ? source->mem.base
                             : ZYDIS_REGISTER_NONE;
    if (is_constant && is(instruction, ZYDIS_MNEMONIC_SUB))
        reading->sp -= immediate_of(instruction);
    else if (is_constant && is(instruction, ZYDIS_MNEMONIC_ADD))
        reading->sp += immediate_of(instruction);
    else if (base == ZYDIS_REGISTER_RSP)
        reading->sp += displacement_of(instruction);
    else if (base == ZYDIS_REGISTER_RBP)
        reading->sp = SAVED_FRAME_POINTER + displacement_of(instruction);
    else
        reading->is_unclear = true;
}

static void note_memory(struct reading *reading, const struct instruction *instruction,
                        const struct form_operand *operand)
{
    int64_t place = reading->sp + displacement_of(instruction), end = place + operand->size / 8;
    bool is_written = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    bool is_probe = is(instruction, ZYDIS_MNEMONIC_OR) && instruction->form->immediate.size &&
                    !immediate_of(instruction);
    /* A compiler folds a[i + 10] into a higher base. */
    if (operand->mem.index && (is_written || operand->mem.type != ZYDIS_MEMOP_TYPE_MEM))
        note_address(reading, instruction, reading->sp, false);
    else if (operand->mem.type != ZYDIS_MEMOP_TYPE_MEM)
        note_address(reading, instruction, place, true);
    else if (is_written && !is_probe)
        note_write(reading, place, end, false);
    else if (!is_written && !operand->mem.index && reading->calls.count &&
             !(reading->written & words_of(place, end)))
        note_local(reading, place);
}

static bool uses_frame(const struct form *form)
{
    return form->names_frame || form->category == ZYDIS_CATEGORY_PUSH ||
           form->category == ZYDIS_CATEGORY_POP || form->mnemonic == ZYDIS_MNEMONIC_ENTER;
}

static void note_frame_use(struct reading *reading, const struct instruction *instruction,
                           bool is_framed)
{
    const struct form_operand *operands = operands_of(instruction);
    if (named_register(instruction, 0) == ZYDIS_REGISTER_RSP &&
        (operands->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)) {
        if (is_framed)
            note_change_of_sp(reading, instruction);
        return;
    }
    for (int i = 0; i < instruction->form->visible_count; i++) {
        if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
            operands[i].mem.base == ZYDIS_REGISTER_RSP)
            note_memory(reading, instruction, &operands[i]);
        else if (whole_register(&operands[i]) == ZYDIS_REGISTER_RSP &&
                 !(reading->sp == SAVED_FRAME_POINTER &&
                   unwind_table_row(&reading->survey->unwind, instruction->end)->base ==
                       FRAME_AT_FP))
            note_address(reading, instruction, reading->sp, is(instruction, ZYDIS_MNEMONIC_MOV));
    }
    if (instruction->form->category == ZYDIS_CATEGORY_PUSH) {
        reading->sp -= WORD;
        note_write(reading, reading->sp, reading->sp + WORD, true);
    } else if (instruction->form->category == ZYDIS_CATEGORY_POP) {
        reading->sp += WORD;
    }
    reading->is_unclear |= is(instruction, ZYDIS_MNEMONIC_ENTER);
}

static void note_branch(struct reading *reading, const struct instruction *branch)
{
    reading->sp_at_last_branch = reading->sp;
    if (branch->flow == FLOW_CALL || !branch->is_direct || branch->target <= branch->address)
        return;
    bool is_new;
    int64_t *sp = address_map_put(&reading->sp_at, target_of(branch), sizeof *sp, &is_new);
    reading->is_unclear |= !is_new && *sp != reading->sp;
    *sp = reading->sp;
}

static void read_instruction(struct reading *reading, const struct instruction *instruction)
{
    const struct frame_row *row = unwind_table_row(&reading->survey->unwind, instruction->address);
    bool is_framed = row->base == FRAME_AT_FP && row->offset == -SAVED_FRAME_POINTER;
    reading->has_frame_pointer |= is_framed;
    reading->is_unclear |= !is_framed && row->base != FRAME_AT_SP;
    if (!is_framed || reading->sp > -row->saved_bytes)
        reading->sp = is_framed ? -row->saved_bytes : -row->offset;
    if (is_framed && instruction->flow != FLOW_NEXT && instruction->flow != FLOW_STOP)
        note_branch(reading, instruction);
    if (instruction->flow == FLOW_CALL) {
        note_call(reading, instruction, row);
        return;
    }
    if (reading->pointers)
        follow_pointers(reading, instruction);
    if (uses_frame(instruction->form))
        note_frame_use(reading, instruction, is_framed);
    if (!falls_through(instruction)) {
        reading->sp = reading->sp_at_last_branch;
        reading->pointers = 0;
    }
}

static void read_function(struct reading *reading, struct extent function)
{
    struct instruction instruction;
    sequence_place place = sequence_nowhere;
    for (uint32_t at = function.start; at < function.end && !reading->is_unclear;
         at = instruction.end) {
        if (!decode_in_turn(reading->survey, &place, at, &instruction) ||
            instruction.form->is_opaque) {
            reading->is_unclear = true;
            return;
        }
        const int64_t *sp =
            reading->has_frame_pointer ? address_map_get(&reading->sp_at, at, sizeof *sp) : NULL;
        reading->sp = sp ? *sp : reading->sp;
        reading->has_third_argument |= named_register(&instruction, 0) == ZYDIS_REGISTER_RDX;
        if (instruction.flow != FLOW_NEXT || uses_frame(instruction.form) || reading->pointers)
            read_instruction(reading, &instruction);
    }
}

/* Where the arguments of a call end at the latest. */
static int64_t highest_argument(const struct reading *reading, int64_t saves)
{
    int64_t highest = INT64_MIN;
    list_each (write, &reading->writes) {
        int64_t limit =
            write->is_push || saves < reading->lowest_local ? saves : reading->lowest_local;
        int64_t end = write->end < limit ? write->end : limit;
        if (write->start < limit && end > highest)
            highest = end;
    }
    return highest;
}

outgoing_list outgoing_find(struct survey *survey, struct extent function)
{
    const struct frame_row *first = unwind_table_row(&survey->unwind, function.start);
    /* A cold part has its function's frame, and may use what that has written. */
    struct reading reading = {.survey = survey,
                              .is_unclear = first->base != FRAME_AT_SP || first->offset != WORD};
    read_function(&reading, function);
    outgoing_list found = {0};
    int64_t saves = 0, end = 0;
    list_each (call, &reading.calls) {
        if (reading.is_unclear || reading.lowest_local < call->sp)
            continue;
        if (call->saves != saves)
            end = highest_argument(&reading, saves = call->saves);
        list_add(&found, {call->address, end > call->sp ? end - call->sp : 0});
    }
    free(reading.writes.items);
    free(reading.calls.items);
    address_map_free(&reading.sp_at);
    return found;
}
