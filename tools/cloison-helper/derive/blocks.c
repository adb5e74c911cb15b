/* Which calls allocate, and which of them stand in for one whose block a run has shown. */
#include <stdlib.h>
#include <string.h>

#include "tools/cloison-helper/derive/run.h"
#include "tools/lib/analysis/wrappers.h"

#define MOST_WRAPPERS 4

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MOST_WRAPPERS
static const struct loaded *find_allocator(const struct run *run, struct loaded *object,
                                           const struct step *call, int depth)
{
    if (wrappers_is_allocator(step_import(call)))
        return object;
    const struct export *export = call->slot ? run_export(run, step_import(call)) : NULL;
    if (!depth || (call->slot && (!export || export->object->role == LOADED_RUNTIME)))
        return NULL;
    struct loaded *definer = export ? export->object : object;
    const struct listing *callee =
        loaded_function(definer, export ? export->symbol->address : call->target);
    if (!callee || callee->extent.end - callee->extent.start > LARGEST_WRAPPER_BYTES)
        return NULL;
    list_each (step, &callee->steps) {
        bool jumps = step->kind != STEP_CALL && listing_calls(callee, step);
        enum wrapper_kind kind = wrappers_kind_of(callee, step);
        const struct loaded *found = jumps || kind == WRAPPER || kind == WRAPPER_FOR_ONE_SIZE
                                         ? find_allocator(run, definer, step, depth - 1)
                                         : NULL;
        if (found)
            return found;
    }
    return NULL;
}

const struct loaded *allocator_of(const struct run *run, struct loaded *object,
                                  const struct listing *listing, struct origin origin)
{
    return origin.kind == ORIGIN_RESULT
               ? find_allocator(run, object, &listing->steps.items[origin.value], MOST_WRAPPERS)
               : NULL;
}

/* A jump through a table may lead anywhere. */
static bool leads_to(const struct listing *listing, const struct step *from, const struct step *to)
{
    bool *is_reached = allocate_zeroed(listing->steps.count), does = false;
    LIST(const struct step *) open = {0};
    list_add(&open, from);
    while (open.count && !does) {
        const struct step *step = open.items[--open.count];
        if (!step || step == listing->steps.items + listing->steps.count ||
            is_reached[step - listing->steps.items])
            continue;
        is_reached[step - listing->steps.items] = true;
        bool stays = step->branches && !listing_calls(listing, step);
        does = step == to || (stays && step->target == NO_ADDRESS);
        if (step->falls_through)
            list_add(&open, step + 1);
        if (stays)
            list_add(&open, list_at_or_before(&listing->steps, step->target));
    }
    free(open.items);
    free(is_reached);
    return does;
}

static bool stores_result(const struct listing *listing, const struct step *store,
                          const struct step *call)
{
    return stores_pointer(store) && origins_include(origins_of(listing, store, store->from),
                                                    ORIGIN_RESULT, call - listing->steps.items);
}

static bool has_same_destination(const struct listing *listing, const struct step *one,
                                 const struct step *other)
{
    origin_list a = origins_of_destination(listing, one),
                b = origins_of_destination(listing, other);
    return one == other || (a.count == 1 && b.count == 1 && a.items->kind == b.items->kind &&
                            a.items->kind != ORIGIN_UNKNOWN && a.items->value == b.items->value &&
                            a.items->offset == b.items->offset);
}

/* As in `row = is_interlaced ? calloc(1, size) : malloc(size)`. */
static void grant_stand_ins(struct run *run, struct lesson access, struct place site,
                            const struct listing *listing, const struct step *kept)
{
    const struct step *call = list_at_or_before(&listing->steps, site.address - 1);
    list_each (store, &listing->steps) {
        if (!stores_pointer(store) || !has_same_destination(listing, store, kept))
            continue;
        origin_list values = origins_of(listing, store, store->from);
        list_each (value, &values) {
            const struct step *other =
                value->kind == ORIGIN_RESULT ? &listing->steps.items[value->value] : call;
            if (leads_to(listing, call, other) || leads_to(listing, other, call))
                continue;
            access.site = place_address((struct place){site.object, other->end});
            list_add(&run->derived, access);
        }
    }
}

void derive_blocks(struct run *run)
{
    list_each (access, &run->seen) {
        struct place site = is_heap_access(access) && !access->is_dropped
                                ? place_named(run, access->owner, access->site)
                                : (struct place){0};
        const struct listing *listing =
            site.object ? loaded_function(site.object, site.address - 1) : NULL;
        if (!listing || strcmp(site.object->compartment, access->subject) == 0)
            continue;
        const struct step *call = list_at_or_before(&listing->steps, site.address - 1);
        list_each (store, &listing->steps)
            if (stores_result(listing, store, call))
                grant_stand_ins(run, *access, site, listing, store);
    }
}
