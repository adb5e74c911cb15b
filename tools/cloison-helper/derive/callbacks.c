/* Grants a callback, and finds those that are kept together with one that a run has shown. */
#include <stdlib.h>

#include "tools/cloison-helper/derive/run.h"

/* Within a frame nothing shows where a structure ends. */
#define NEAR_IN_FRAME_BYTES 64
#define LARGEST_TABLE_BYTES 2048
#define LONGEST_GAP_BYTES 64

static bool may_call(const struct run *run, const char *subject, const struct step *call)
{
    const struct export *export = call->slot ? run_export(run, step_import(call)) : NULL;
    return call->kind == STEP_CALL &&
           (call->slot ? export && strcmp(export->object->compartment, subject) == 0
                       : call->target == NO_ADDRESS);
}

/* Whether a function passes a part of its frame to the subject, or to a pointer that it may be. */
static bool hands_frame_back(const struct run *run, const char *subject,
                             const struct listing *listing)
{
    list_each (call, &listing->steps)
        for (int i = 0; i < ARGUMENT_HOLDERS && may_call(run, subject, call); i++) {
            origin_list origins = origins_of_argument(listing, call, i);
            list_each (origin, &origins)
                if (origin->kind == ORIGIN_FRAME)
                    return true;
        }
    return false;
}

/* A callback has no older frames that it could lend with its own. */
void callbacks_grant(struct run *run, const char *subject, struct place callback)
{
    const char *owner = callback.object->compartment, *name = place_function(callback);
    const struct listing *listing = loaded_function(callback.object, callback.address);
    if (listing && run_confines(run, subject) && hands_frame_back(run, subject, listing))
        list_add(&run->derived, {DENIED_WRITE, subject, owner, "stack", .site = name});
    list_add(&run->derived, {DENIED_FUNCTION, subject, owner, name, .site = ""});
}

static bool is_same_structure(struct origin one, struct origin other)
{
    return one.kind == other.kind &&
           (one.kind == ORIGIN_FRAME ? llabs(one.value - other.value) <= NEAR_IN_FRAME_BYTES
                                     : one.value == other.value);
}

static void grant_stored_beside(struct run *run, const char *subject, struct place callback,
                                const struct listing *listing)
{
    struct stored {
        struct origin structure;
        uint32_t function;
    };
    LIST(struct stored) all = {0};
    list_each (store, &listing->steps) {
        if (!stores_pointer(store) || store->to.kind == OPERAND_OBJECT)
            continue;
        origin_list places = origins_of_destination(listing, store);
        for (int word = 0; word < 2; word++) {
            origin_list values = origins_of(listing, store, word ? store->second : store->from);
            list_each (value, &values)
                list_each (place, &places)
                    if (value->kind == ORIGIN_OBJECT &&
                        loaded_is_function(callback.object, value->value))
                        list_add(&all, {*place, (uint32_t)value->value});
        }
    }
    list_each (one, &all)
        list_each (other, &all)
            if (one->function == callback.address &&
                is_same_structure(one->structure, other->structure))
                callbacks_grant(run, subject, (struct place){callback.object, other->function});
    free(all.items);
}

/* A table of records ends with an empty one. */
static uint32_t end_of_records(const struct loaded *object, uint32_t slot, uint32_t limit)
{
    uint32_t end = slot;
    for (uint32_t at = slot; at < limit && at - end < LONGEST_GAP_BYTES; at += sizeof(uint64_t))
        if (object_relocation_at(&object->elf, at))
            end = at + sizeof(uint64_t);
    return end;
}

/* A table of operations, or a class's virtual functions. It ends where another address is taken. */
static void grant_table(struct run *run, const char *subject, struct place slot)
{
    struct loaded *object = slot.object;
    struct extent table = place_extent(slot);
    list_each (start, &object->variable_starts)
        if (*start > slot.address && *start < table.end)
            table.end = *start;
    if (table.end - table.start > LARGEST_TABLE_BYTES)
        table.end = end_of_records(object, slot.address, table.end);
    if (table.end - table.start > LARGEST_TABLE_BYTES)
        return;
    for (uint32_t at = table.start; at < table.end; at += sizeof(uint64_t)) {
        const struct relocation *stored = object_relocation_at(&object->elf, at);
        if (stored && loaded_is_function(object, stored->target))
            callbacks_grant(run, subject, (struct place){object, stored->target});
    }
}

void callbacks_grant_siblings(struct run *run, const char *subject, struct place callback)
{
    const struct listing *listing;
    loaded_survey(callback.object);
    const struct mention_row *end,
        *first = loaded_mentions(callback.object, callback.address, &end);
    const struct mention_row *taker = NULL;
    size_t takers = 0;
    for (const struct mention_row *each = first; each != end; each++) {
        if (each->how != MENTION_ADDRESS)
            continue;
        takers++;
        taker = each;
        if (loaded_step(callback.object, each, &listing))
            grant_stored_beside(run, subject, callback, listing);
    }
    /* If only one table has the callback, it came from there. A slot with a symbol may be the
     * GOT's. */
    const struct relocation *stored =
        takers == 1 ? object_relocation_at(&callback.object->elf, taker->place) : NULL;
    if (stored && !stored->symbol)
        grant_table(run, subject, (struct place){callback.object, taker->place});
}

/* The first step of the straight run that leads to the call, if that sets the last register. */
static const struct step *start_of_arguments(const struct listing *listing, const struct step *call)
{
    const struct step *step = call;
    bool fills_registers = false;
    while (step > listing->steps.items && !step->is_branched_to && step[-1].kind != STEP_CALL &&
           !step[-1].branches)
        fills_registers |= (--step)->spoils >> arch_holders.arguments[ARGUMENT_HOLDERS - 1] & 1;
    return fills_registers ? step : call;
}

static bool stacks_argument(const struct listing *listing, const struct step *step,
                            const struct step *call)
{
    const struct frame_row *row = unwind_table_row(listing->unwind, call->address);
    return step->kind == STEP_PUSH || (stores_pointer(step) && step->to.kind == OPERAND_FRAME &&
                                       row->base == FRAME_AT_SP && step->to.offset == -row->offset);
}

void callbacks_grant_stacked(struct run *run, const char *subject, struct loaded *client,
                             const struct relocation *slot)
{
    const struct listing *listing;
    for (const struct mention_row *end, *each = loaded_mentions(client, slot->address, &end);
         each != end; each++) {
        const struct step *call =
            loaded_takes_function(client, each->place) ? loaded_step(client, each, &listing) : NULL;
        if (!call || call->slot != slot)
            continue;
        for (const struct step *step = start_of_arguments(listing, call); step < call; step++) {
            origin_list values = stacks_argument(listing, step, call)
                                     ? origins_of(listing, step, step->from)
                                     : (origin_list){0};
            list_each (value, &values)
                if (value->kind == ORIGIN_OBJECT && loaded_is_function(client, value->value))
                    callbacks_grant(run, subject, (struct place){client, (uint32_t)value->value});
        }
    }
}
