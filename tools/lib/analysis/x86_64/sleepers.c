/*
 * Threads may be running a function when its gate wakes, so that patch must lie within a single
 * instruction. If the function starts with pushes of one byte each, the patch comes after them:
 *
 *     function: push %rbp
 *               jmp  island          in place of the first longer instruction
 *     island:   jmp  undo
 *     undo:     lea  8(%rsp), %rsp
 *               jmp  entry           of the gate, whose body pushes again
 */
#include "tools/lib/analysis/x86_64/sleepers.h"

#include <string.h>

#include "base/sys.h"
#include "gate.h"
#include "tools/lib/analysis/x86_64/islands.h"

#define PREFIX_OPERAND_SIZE 0x66

/* Nothing but a symbol leads another object to it, and the program itself calls it directly. */
static bool is_reached_by_name(const struct survey *survey, const struct gate *gate)
{
    const struct elf_object *object = survey->object;
    return object_segment(object, PT_INTERP) && !*object->soname &&
           !object->embedded.compartment_count && !survey->ungated && gate->is_exported &&
           !gate->serves_loader && survey_has(survey, gate->function, MARK_BRANCHED) &&
           survey_function_at(survey, gate->function) &&
           !survey_has(survey, gate->function, MARK_TAKEN | MARK_LOADER_CALLS);
}

/* It does nothing, wherever it runs, and its gate would cost a signal. */
static bool is_lone_return(const struct survey *survey, const struct site *site)
{
    struct instruction only;
    return site->kind == SITE_TRAP && !site->gate->hook &&
           decode(survey->object, site->start, &only) && is(&only, ZYDIS_MNEMONIC_RET) &&
           only.form->length == 1;
}

static bool is_simple(const struct survey *survey, const struct site *site)
{
    bool lends_island = site->kind == SITE_JUMP && site->island;
    return !site->gate->hook && site->kind != SITE_TRAP && !site->moves_loop_head &&
           !lends_island && site->start / PAGE_BYTES == (site->end - 1) / PAGE_BYTES &&
           survey_next_marked(survey, site->start, site->end, MARK_SYSCALL) == site->end;
}

/* A compiler aligns the code that follows a jump or a return, and nothing runs the filler. */
static void mark_inner_padding(struct survey *survey, const struct site *site)
{
    const struct function *function = survey_function_at(survey, site->start);
    struct instruction instruction = {.end = site->start};
    for (bool is_after_end = false;
         function && instruction.end < least(function->extent.end, site->start + INT8_MAX) &&
         decode(survey->object, instruction.end, &instruction);) {
        uint32_t start = instruction.address, end = instruction.end;
        if (is_after_end && is_padding(&instruction) && end - start >= JUMP_BYTES &&
            survey_next_marked(survey, start, end, MARK_TARGET | MARK_CLAIMED) == end)
            for (uint32_t at = start; at < end; at++)
                survey_mark(survey, at, MARK_PADDING);
        is_after_end = !falls_through(&instruction);
    }
}

static bool make_room(struct survey *survey, struct site *site)
{
    struct instruction first = {.end = site->start};
    do {
        if (first.end == site->moved_end || !decode(survey->object, first.end, &first))
            return false;
        if (first.address == site->start && first.end == site->moved_end)
            return true;
    } while (first.form->length == 1 && is(&first, ZYDIS_MNEMONIC_PUSH));
    uint32_t pushes = first.address - site->start;
    if (site->kind != SITE_JUMP || first.form->length < SHORT_JUMP_BYTES ||
        pushes + SHORT_JUMP_BYTES > JUMP_BYTES)
        return false;
    mark_inner_padding(survey, site);
    if (!pushes)
        return sites_shorten(survey, site);
    struct site later = site_at(first.address, NULL);
    if (!islands_find_padding(survey, &later))
        return false;
    site->pushes = pushes;
    site->island = later.island;
    return true;
}

void sleepers_choose(const struct emitter *emitter, struct sites *sites)
{
    struct survey *survey = emitter->survey;
    if (!emitter->out->lets_gates_sleep || object_has_writable_code(survey->object))
        return;
    list_each (site, &sites->list) {
        if (!site->gate)
            continue;
        bool is_open = emitter->out->has_open_gates;
        bool is_named = !is_open && is_reached_by_name(survey, site->gate);
        bool has_room = (is_open || is_named) && is_simple(survey, site) && make_room(survey, site);
        site->gate->sleeps = has_room || is_lone_return(survey, site);
        site->gate->wakes_by_name = has_room && is_named;
    }
}

/* If the entry has changed, the gate is awake, or a patch or a debugger has taken its place. */
void sleepers_put_way_in(struct emitter *emitter, const struct site *site)
{
    if (!site->gate->wakes_by_name)
        return;
    size_t available;
    const uint8_t *original = object_bytes(emitter->survey->object, site->start, &available);
    /* Other patches may change the bytes after the site. */
    uint32_t size =
        site->end - site->start < sizeof(uint32_t) ? sizeof(uint16_t) : sizeof(uint32_t);
    if (size == sizeof(uint16_t))
        PUT(emitter, PREFIX_OPERAND_SIZE);
    PUT(emitter, 0x81, 0x3d); // cmp $original, function(%rip)
    put_to_object_from(emitter, here(emitter) + sizeof(int32_t) + size, site->start);
    put(emitter, original, size);
    PUT(emitter, OP_ESCAPE, OP_BRANCH_NEAR | 4); // je entry
    put_to_stub(emitter, site->gate->stub + GATE_ENTRY);
}

static void put_undoing(struct emitter *emitter, const struct site *site)
{
    emitter->has_unwind_table = survey_function_at(emitter->survey, site->start) != NULL;
    patch_island(emitter, site->island, here(emitter));
    note_move(emitter, site->start + site->pushes);
    PUT(emitter, 0x48, 0x8d, 0x64, 0x24, site->pushes * sizeof(uint64_t)); // lea N(%rsp), %rsp
    note_move(emitter, site->start);
    PUT(emitter, OP_JUMP);
    put_to_stub(emitter, site->gate->stub + GATE_ENTRY);
}

void sleepers_put(struct emitter *emitter, const struct sites *sites)
{
    const struct elf_object *object = emitter->survey->object;
    list_each (site, &sites->list) {
        if (!site->gate || !site->gate->sleeps)
            continue;
        size_t available;
        const uint8_t *original = object_bytes(object, site->start, &available);
        uint8_t *patched = emitter->out->file + (original - object->file);
        struct plan_sleeper sleeper = {.function = site->start,
                                       .offset = (uint8_t)site->pushes,
                                       .size = site->kind == SITE_TRAP ? 1
                                               : site->island          ? SHORT_JUMP_BYTES
                                                                       : JUMP_BYTES};
        struct instruction covered;
        if (decode(object, site->start + site->pushes, &covered) &&
            covered.form->length > sleeper.size)
            sleeper.filler = covered.form->length - sleeper.size;
        memcpy(sleeper.original, original + site->pushes, sleeper.size);
        memcpy(sleeper.patch, patched, sleeper.size);
        if (site->pushes) {
            put_undoing(emitter, site);
            sleeper.patch[0] = OP_JUMP_SHORT;
            sleeper.patch[1] = (uint8_t)(site->island - site->start - site->pushes - sleeper.size);
        }
        memcpy(patched, original, site->end - site->start);
        list_add(&emitter->out->sleepers, sleeper);
    }
}
