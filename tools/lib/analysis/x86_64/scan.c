/* The pass over all of an object's instructions. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "tools/lib/analysis/x86_64/arguments.h"
#include "tools/lib/analysis/x86_64/copied_code.h"
#include "tools/lib/analysis/x86_64/data_uses.h"
#include "tools/lib/analysis/x86_64/outgoing.h"
#include "tools/lib/analysis/x86_64/sequence.h"
#include "tools/lib/analysis/x86_64/undescribed.h"
#include "tools/lib/analysis/x86_64/variadic.h"

/* Assembly counts from a little before its table, if the lowest index is not 0. */
#define LARGEST_BIAS 32
#define LARGE_FRAME_BYTES 256
/* Outside the unwind table: how far the scan may be out of step after bytes that it cannot read. */
#define ASTRAY_BYTES 256
/* Most branches lead less far than this. */
#define FETCH_AHEAD_BYTES 2048

static void note_address(struct survey *survey, struct instruction *instruction, uint32_t address)
{
    if (!object_code_at(survey->object, address))
        return;
    survey_mark(survey, address, MARK_TARGET | MARK_TAKEN);
    copied_code_note_address(survey, instruction, address);
}

/* A switch's table holds distances from itself to the cases, some of them in the cold part. */
static void note_jump_table(struct argument_scan *scan, struct extent extent, uint32_t table)
{
    struct survey *survey = scan->survey;
    size_t available;
    const uint8_t *entries = object_bytes(survey->object, table, &available);
    int32_t distance;
    size_t at = 0, size = 0;
    for (; at + sizeof distance <= available; at += sizeof distance) {
        memcpy(&distance, entries + at, sizeof distance);
        uint32_t target = table + (uint32_t)distance;
        if (target >= extent.start && target < extent.end) {
            size = at + sizeof distance;
            scan->has_jump_table = true;
            continue;
        }
        const struct function *other = survey_function_at(survey, target);
        if (!other || !scan->function)
            break;
        if (!other->starts_at_call)
            survey_note_jump(survey, scan->function, target);
    }
    if (size)
        list_add(&survey->jump_tables, {table, (uint32_t)size, extent});
}

static bool leads_into(const struct survey *survey, const struct jump_table *table, uint32_t offset,
                       uint32_t *target)
{
    size_t available;
    int32_t distance;
    memcpy(&distance, object_bytes(survey->object, table->start, &available) + offset,
           sizeof distance);
    *target = table->start + (uint32_t)distance;
    return *target >= table->function.start && *target < table->function.end;
}

/* A constant may pass for a table in one entry, but hardly from its first. */
static bool is_surely_table(const struct survey *survey, const struct jump_table *table)
{
    uint32_t target;
    return leads_into(survey, table, 0, &target) ||
           !survey_function_at(survey, target)->starts_at_call;
}

/* The entries of the next table, read as this one's, would give addresses that nothing jumps to. */
void arch_mark_cases(struct survey *survey)
{
    list_sort(&survey->jump_tables);
    uint32_t next = NO_ADDRESS, limit = NO_ADDRESS, target;
    for (size_t i = survey->jump_tables.count; i-- > 0;) {
        const struct jump_table *table = &survey->jump_tables.items[i];
        limit = next > table->start ? next : limit;
        uint64_t size =
            least(table->size,
                  (uint64_t)limit - table->start +
                      (survey_function_at(survey, table->function.start) ? 0 : LARGEST_BIAS));
        for (uint32_t at = 0; at < size; at += sizeof(int32_t))
            if (leads_into(survey, table, at, &target))
                survey_mark(survey, target, MARK_TARGET);
        if (is_surely_table(survey, table))
            next = table->start;
    }
}

static bool closes_loop(const struct argument_scan *scan, struct extent extent,
                        const struct instruction *branch)
{
    uint32_t target = target_of(branch);
    if (branch->flow == FLOW_CALL || (target > branch->address && target < extent.end))
        return false;
    if (target >= extent.start && target < extent.end)
        return true;
    const struct function *other = scan->function ? survey_function_at(scan->survey, target) : NULL;
    return other && other->extent.start != target;
}

/* A far target's marks are slow to fetch. Nothing reads them during a function's scan. */
static void mark_soon(struct argument_scan *scan, uint32_t address, unsigned marks)
{
    struct survey *survey = scan->survey;
    if (scan->function && address < survey->marks_size) {
        __builtin_prefetch(survey->marks + address);
        list_add(&survey->marks_to_come, {address, marks});
    } else {
        survey_mark(survey, address, marks);
    }
}

static void note_references(struct argument_scan *scan, struct extent extent,
                            struct instruction *instruction)
{
    struct survey *survey = scan->survey;
    const struct elf_object *object = survey->object;
    uint32_t target = target_of(instruction);
    if (instruction->is_direct) {
        bool is_loop = closes_loop(scan, extent, instruction);
        bool leads = scan->function || instruction->form->immediate.size == sizeof(int32_t);
        mark_soon(scan, target,
                  (is_loop ? MARK_LOOP_HEAD : MARK_TARGET) | MARK_BRANCHED |
                      (leads ? MARK_LED_TO : 0));
        if (is_loop)
            list_add(&survey->loops, {target, instruction->address});
        return;
    }
    if (instruction->is_rip_relative && survey->near_copies.end)
        data_uses_note(survey, instruction);
    if (instruction->is_rip_relative && is(instruction, ZYDIS_MNEMONIC_LEA)) {
        note_address(survey, instruction, target);
        note_jump_table(scan, extent, target);
    } else if (instruction->is_rip_relative) {
        survey_mark(survey, target, MARK_TARGET | MARK_DATA);
    }
    if (instruction->form->immediate.size >= sizeof(uint32_t)) {
        uint64_t immediate = (uint64_t)immediate_of(instruction);
        survey->has_unwinder |= immediate == PT_GNU_EH_FRAME;
        if (object_is_position_dependent(object))
            note_address(survey, instruction, object_address(object, immediate));
    }
}

static void note_call(struct survey *survey, const struct function *caller,
                      const struct instruction *call, struct store_census *census,
                      const outgoing_list *outgoing)
{
    struct frame_row row = *unwind_table_row(&survey->unwind, call->address);
    survey_note_saves(survey, call->address, &row);
    bool may_be_large = row.base != FRAME_AT_SP || row.offset > LARGE_FRAME_BYTES;
    int64_t bound = may_be_large ? variadic_bound(survey, caller, call, census) : -1;
    const struct outgoing_call *found = list_at_or_before(outgoing, call->address);
    if (found && found->address == call->address && (bound < 0 || found->bytes < bound))
        bound = found->bytes;
    if (bound >= 0 && (row.base != FRAME_AT_SP || bound < row.offset - row.saved_bytes))
        row = (struct frame_row){.base = FRAME_AT_SP, .offset = bound};
    survey_note_call(survey, call->address, &row);
}

static void note_call_out(struct survey *survey, struct function *caller,
                          const struct instruction *call)
{
    const struct relocation *slot = slot_of(survey->object, call);
    if (caller && slot && slot->symbol && strcmp(slot->symbol->name, ERRNO_FUNCTION_NAME) == 0)
        caller->locates_errno = true;
    if (slot ? !(slot->symbol && slot->symbol->is_from_c_runtime) : !call->is_direct)
        list_add(&survey->calls_out, call->end);
}

static bool may_call_within(const struct survey *survey, struct extent function,
                            const struct instruction *call)
{
    if (call->flow == FLOW_NEXT || call->form->is_opaque ||
        object_is_linkage(survey->object, call->address))
        return false;
    if (!call->is_direct)
        return call->is_rip_relative && call->form->length == 2 + sizeof(int32_t) &&
               !call->form->is_privileged;
    return call->form->immediate.size == sizeof(int32_t) && !is(call, ZYDIS_MNEMONIC_XBEGIN) &&
           (call->target <= function.start || call->target >= function.end);
}

bool arch_can_read(const struct elf_object *object, uint32_t address)
{
    struct instruction instruction;
    return decode(object, address, &instruction);
}

bool arch_is_padding(const struct elf_object *object, uint32_t address)
{
    struct instruction instruction;
    return decode(object, address, &instruction) && is_padding(&instruction);
}

/* Returns false if anything but padding is there. */
static bool scan_padding(struct survey *survey, struct extent extent)
{
    struct instruction instruction;
    for (uint32_t at = extent.start; at < extent.end; at = instruction.end)
        if (!decode(survey->object, at, &instruction) || !is_padding(&instruction))
            return false;
    /* Assembly may run through its padding into the next function. */
    if (survey_has(survey, extent.start, MARK_BOUNDARY))
        for (uint32_t at = extent.start; at < extent.end; at++)
            survey_mark(survey, at, MARK_PADDING);
    return true;
}

/* Any byte here may start an instruction, so no patch may cover where one would branch to. */
static void mark_possible_targets(struct survey *survey, struct extent astray, struct extent within)
{
    struct instruction instruction;
    for (uint32_t at = astray.start; at < astray.end; at++)
        if (decode(survey->object, at, &instruction) && instruction.is_direct &&
            instruction.target >= within.start && instruction.target < within.end)
            survey_mark(survey, target_of(&instruction), MARK_TARGET);
}

/* Steps over the plain instructions, which most are. They can only tell of stack arguments. */
static uint32_t skip_plain(struct argument_scan *scan, sequence_place *place, uint32_t at,
                           uint32_t end)
{
    sequence_place next = *place;
    bool counts_arguments = scan->function && scan->function->stack_bytes != STACK_BYTES_UNKNOWN;
    bool needs_each = counts_arguments && scan->has_jump_table;
    while (next->is_plain && at < end) {
        struct form_summary summary = sequence_take(&next);
        if (needs_each | (counts_arguments & summary.names_frame)) {
            struct instruction instruction;
            size_t available;
            instruction_fill(&instruction, at, object_bytes(scan->survey->object, at, &available),
                             summary);
            arguments_note(scan, &instruction);
            counts_arguments = scan->function->stack_bytes != STACK_BYTES_UNKNOWN;
            needs_each &= counts_arguments;
        }
        at += summary.length;
    }
    *place = next;
    return at;
}

void arch_scan(struct survey *survey, struct extent extent, struct function *function)
{
    if (!function && scan_padding(survey, extent))
        return;
    if (!function) {
        survey_note_call(survey, extent.start, NULL);
        survey_note_saves(survey, extent.start, NULL);
    }
    struct store_census census = {0};
    /* Without keys a callee can read its caller's frame anyway. */
    outgoing_list outgoing =
        function && survey->is_for_keys ? outgoing_find(survey, extent) : (outgoing_list){0};
    struct argument_scan scan = {.survey = survey, .function = function};
    struct instruction instruction;
    bool has_syscall = false, at_boundary = true, is_after_end = false;
    struct extent astray = {0};
    sequence_place place = sequence_nowhere;
    for (uint32_t at = extent.start; at < extent.end;) {
        if (at_boundary && !function)
            survey_mark(survey, at, MARK_BOUNDARY);
        uint32_t next = skip_plain(&scan, &place, at, extent.end);
        at_boundary &= next == at;
        is_after_end &= next == at;
        if ((at = next) >= extent.end)
            break;
        if (!decode_in_turn(survey, &place, at, &instruction)) {
            if (function)
                function->stack_bytes = STACK_BYTES_UNKNOWN;
            astray.start = astray.end > at ? astray.end : at;
            astray.end =
                function || extent.end - at < ASTRAY_BYTES ? extent.end : at + ASTRAY_BYTES;
            mark_possible_targets(survey, astray, extent);
            at_boundary = is_after_end = false;
            at++;
            continue;
        }
        survey_expect(survey, at + FETCH_AHEAD_BYTES);
        note_references(&scan, extent, &instruction);
        /*
         * Some assembly puts a nop first so that the address after it can serve as a return
         * address.
         */
        if (!function && instruction.form->length == 1 && is(&instruction, ZYDIS_MNEMONIC_NOP) &&
            survey_has(survey, at, MARK_TARGET))
            survey_mark(survey, instruction.end, MARK_TARGET);
        if (function && arguments_may_depend_on(&scan, &instruction))
            arguments_note(&scan, &instruction);
        if (function && instruction.flow == FLOW_CALL)
            note_call(survey, function, &instruction, &census, &outgoing);
        if (function && may_call_within(survey, extent, &instruction))
            list_add(&survey->calls_within, at);
        if (instruction.flow == FLOW_CALL && survey->is_for_keys)
            note_call_out(survey, function, &instruction);
        if (function && is(&instruction, ZYDIS_MNEMONIC_SYSCALL))
            survey_note_saves(survey, at, unwind_table_row(&survey->unwind, at));
        has_syscall |= is(&instruction, ZYDIS_MNEMONIC_SYSCALL);
        for (uint32_t byte = at;
             !function && is_after_end && is_padding(&instruction) && byte < instruction.end;
             byte++)
            survey_mark(survey, byte, MARK_AFTER_END);
        is_after_end = !falls_through(&instruction) || (is_after_end && is_padding(&instruction));
        /* A function may end with a call that does not return. */
        at_boundary = !falls_through(&instruction) || instruction.flow == FLOW_CALL ||
                      (at_boundary && is_padding(&instruction));
        at = function ? instruction.end : undescribed_next(survey->object, &instruction);
        place = at == instruction.end ? place : sequence_nowhere;
    }
    list_each (mark, &survey->marks_to_come)
        survey->marks[mark->address] |= mark->marks;
    survey->marks_to_come.count = 0;
    free(outgoing.items);
    if (at_boundary)
        survey_mark(survey, extent.end, MARK_BOUNDARY);
    if (has_syscall)
        list_add(&survey->with_syscalls, extent);
}

uint32_t arch_first_callee(const struct survey *survey, uint32_t function)
{
    const struct function *found = survey_function_at(survey, function);
    struct instruction instruction;
    for (uint32_t at = function;
         found && at < found->extent.end && decode(survey->object, at, &instruction);
         at = instruction.end)
        if (instruction.flow == FLOW_CALL && instruction.is_direct)
            return target_of(&instruction);
    return NO_ADDRESS;
}
