#include "tools/lib/analysis/x86_64/starts.h"

#include <string.h>

#include "tools/lib/analysis/x86_64/hazards.h"
#include "tools/lib/analysis/x86_64/sleepers.h"

/* Whether an instruction lies under another site's patch, so that the object cannot go on there. */
static bool is_taken(const struct survey *survey, uint32_t address)
{
    return survey_has(survey, address, MARK_CLAIMED) && !survey_has(survey, address, MARK_TARGET);
}

/* Of the distances from number `first` on, turns those that lead into the patch to the copy. */
static void keep_branches_within(struct emitter *emitter, size_t first, uint32_t start,
                                 const uint32_t places[PROGRAMS_PATCH_BYTES])
{
    struct rewrite *out = emitter->out;
    size_t kept = first;
    for (size_t i = first; i < out->jumps_out.count; i++) {
        uint32_t field = out->jumps_out.items[i];
        int32_t distance;
        memcpy(&distance, out->gates.items + field, sizeof distance);
        uint64_t offset = out->gates_address + field + sizeof distance + distance - start;
        bool is_branch = out->gates.items[field - 1] >= OP_BRANCH_NEAR;
        if (!is_branch || offset == 0 || offset >= PROGRAMS_PATCH_BYTES || !places[offset]) {
            out->jumps_out.items[kept++] = field;
            continue;
        }
        distance = (int32_t)(places[offset] - field - sizeof distance);
        memcpy(out->gates.items + field, &distance, sizeof distance);
    }
    out->jumps_out.count = kept;
}

/*
 * Copies a function from `start` until it is past any patch of the program's. As in a mocking
 * library's own copy, a call there returns to the copy. Returns false if that cannot be done.
 */
static bool put_first_instructions(struct emitter *emitter, uint32_t start)
{
    const struct survey *survey = emitter->survey;
    const struct function *function = survey_function_at(survey, start);
    uint32_t at = start, end = start + PROGRAMS_PATCH_BYTES, reached = start;
    uint32_t places[PROGRAMS_PATCH_BYTES] = {0}, first_distance = emitter->out->jumps_out.count;
    struct instruction instruction;
    for (; at < end || is_taken(survey, at); at = instruction.end) {
        if (function && at == function->extent.end)
            break;
        if (at > end + PROGRAMS_PATCH_BYTES || !decode(survey->object, at, &instruction))
            return false;
        for (uint32_t byte = at; byte < instruction.end; byte++)
            if (survey_has(survey, byte, MARK_RELOCATED))
                return false;
        if (instruction.is_rip_relative && target_of(&instruction) > survey->object->size)
            return false;
        if (at < end)
            places[at - start] = here(emitter);
        bool is_last = instruction.end >= end && !is_taken(survey, instruction.end) &&
                       sites_can_move(&instruction);
        if (instruction.flow == FLOW_CALL && !is_last)
            put_copy(emitter, &instruction);
        else
            put_instruction(emitter, &instruction);
        if (instruction.is_direct && instruction.target > reached && instruction.target < end)
            reached = target_of(&instruction);
        if (!falls_through(&instruction) && reached < instruction.end)
            break;
    }
    put_jump(emitter, at); /* Or, after a return, nothing comes here. */
    keep_branches_within(emitter, first_distance, start, places);
    return true;
}

void starts_put(struct emitter *emitter, const struct site *site)
{
    struct rewrite *out = emitter->out;
    const struct elf_object *object = emitter->survey->object;
    size_t available;
    const uint8_t *original = object_bytes(object, site->start, &available);
    uint32_t way_in = here(emitter);
    sleepers_put_way_in(emitter, site);
    bool has_way_in = here(emitter) != way_in;
    struct plan_start start = {.function = site->start,
                               .stub = here(emitter),
                               .first_byte = out->file[original - object->file]};
    put_jump(emitter, site->start);
    if (hazards_lie_in(out->gates.items + start.stub, out->gates.items + here(emitter))) {
        out->gates.count = start.stub;
        out->jumps_out.count--;
        PUT(emitter, OP_NOP);
        start.stub++;
        put_jump(emitter, site->start);
    }
    start.way_in_bytes = has_way_in ? (uint16_t)(start.stub - way_in) : 0;
    list_add(&out->moves, {start.stub - start.way_in_bytes, site->start,
                           survey_function_at(emitter->survey, site->start) != NULL});
    list_add(&out->moves, {here(emitter), PLAN_MOVE_NOWHERE, false});
    struct emitter_mark before = emitter_mark(emitter);
    start.has_copy =
        !site->moves_loop_head && put_first_instructions(emitter, site->start) &&
        !hazards_lie_in(out->gates.items + start.stub, out->gates.items + here(emitter));
    if (!start.has_copy)
        emitter_go_back(emitter, before);
    PUT(emitter, OP_INT3);
    list_add(&out->starts, start);
}
