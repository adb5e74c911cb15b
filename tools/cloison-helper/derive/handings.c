/*
 * Finds the memory and the callbacks that a run did not hand to a library, but could have.
 *
 * A "way" is one argument of one of the library's functions, or one field behind that argument.
 * Each call in the library's clients is traced back to the frames, variables, allocation sites and
 * functions that can arrive by each way. If the run showed that the library uses what one call
 * passes by some way, it gets the same right to what that client's other calls pass by that way.
 * A frame that the run could not watch counts as written, if it is handed over at all.
 */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/sys.h"
#include "base/text.h"
#include "tools/cloison-helper/derive/run.h"
#include "tools/lib/analysis/wrappers.h"

/* Through callers, and through variables that hold the pointer. */
#define DEEPEST_TRACE 4
/* What is called from more places than this is handed all sorts of things. */
#define MOST_CALLS 256
#define MOST_CALLERS 32
#define LARGEST_STRUCTURE_BYTES 256
#define NO_FIELD (-1)

enum thing {
    THING_FRAME,
    THING_VARIABLE,
    THING_BLOCK,
    THING_FUNCTION
};
static const char *const region_names[] = {"stack", "data", "heap"};

struct way {
    const char *import;
    int argument;
    int64_t field;
};

struct handing {
    struct way way;
    enum thing thing;
    struct place place;
    const struct step *passer, *allocator; /* The last call or store on its way; its site's call. */
    const struct lesson *seen;
    int64_t local; /* Where it lies in a frame. */
};

struct sighting {
    const struct lesson *lesson;
    enum thing thing;
    struct place place;
};

struct tracing {
    struct run *run;
    const char *subject;
    struct loaded *object;
    bool has_sightings; /* In that object. If not, only its functions can be granted. */
    struct way way;
    int64_t shift; /* How far the functions in between have moved the pointer on. */
    LIST(struct sighting) sightings;
    LIST(struct handing) handings;
    LIST(struct origin) visited; /* For this way. `offset` holds the function. */
};

static bool is_new(struct tracing *tracing, struct origin origin, uint32_t function)
{
    list_each (known, &tracing->visited)
        if (known->kind == origin.kind && known->value == origin.value && known->offset == function)
            return false;
    list_add(&tracing->visited, {origin.kind, origin.value, function});
    return true;
}

/* Data is opened by the page, so an access hides any later one to that page. */
static bool is_sighting_of(const struct sighting *sighting, enum thing thing, struct place place)
{
    if (sighting->thing != thing || sighting->place.object != place.object)
        return false;
    if (thing != THING_VARIABLE)
        return sighting->place.address == place.address;
    struct extent extent = place_extent(place);
    return sighting->place.address / PAGE_BYTES >= extent.start / PAGE_BYTES &&
           sighting->place.address / PAGE_BYTES <= (extent.end - 1) / PAGE_BYTES;
}

static struct handing *add_handing(struct tracing *tracing, enum thing thing, uint32_t address,
                                   const struct step *passer, const struct step *allocator)
{
    struct handing handing = {tracing->way, thing, {tracing->object, address}, passer, allocator,
                              NULL,         0};
    list_each (sighting, &tracing->sightings)
        if ((!handing.seen || sighting->lesson->kind != DENIED_READ) &&
            is_sighting_of(sighting, thing, handing.place))
            handing.seen = sighting->lesson;
    list_add(&tracing->handings, handing);
    return &tracing->handings.items[tracing->handings.count - 1];
}

static void trace(struct tracing *tracing, const struct listing *listing, const struct step *passer,
                  origin_list origins, int depth);

/* How far behind the pointer `base` one of the places lies, or NO_FIELD. */
static int64_t field_of(origin_list places, struct origin base)
{
    int64_t field = NO_FIELD;
    bool is_address = base.kind == ORIGIN_FRAME || base.kind == ORIGIN_OBJECT;
    list_each (place, &places) {
        int64_t distance = is_address ? place->value - base.value : place->offset - base.offset;
        if (place->kind == base.kind && (is_address || place->value == base.value) &&
            distance >= 0 && distance < LARGEST_STRUCTURE_BYTES)
            field = distance;
    }
    return field;
}

/* The pointers that a function stores in a structure which it hands on; or that start there. */
static void trace_fields(struct tracing *tracing, const struct listing *listing, struct origin base,
                         int depth)
{
    __typeof__(tracing->visited) outer = tracing->visited;
    list_each (store, &listing->steps) {
        int64_t field = stores_pointer(store)
                            ? field_of(origins_of_destination(listing, store), base)
                            : NO_FIELD;
        for (int64_t word = 0; field != NO_FIELD && word < 2; word++) {
            tracing->way.field = field + word * (int64_t)sizeof(uint64_t);
            memset(&tracing->visited, 0, sizeof tracing->visited);
            trace(tracing, listing, store,
                  origins_of(listing, store, word ? store->second : store->from), depth + 1);
            free(tracing->visited.items);
        }
    }
    tracing->visited = outer;
    struct extent table = base.kind == ORIGIN_OBJECT
                              ? place_extent((struct place){tracing->object, (uint32_t)base.value})
                              : (struct extent){0};
    for (int64_t at = base.value;
         table.end && at < table.end && at - base.value < LARGEST_STRUCTURE_BYTES;
         at += sizeof(uint64_t)) {
        const struct relocation *stored = object_relocation_at(listing->object, (uint32_t)at);
        tracing->way.field = at - base.value;
        if (stored && loaded_is_function(tracing->object, stored->target))
            add_handing(tracing, THING_FUNCTION, stored->target, NULL, NULL);
    }
    tracing->way.field = NO_FIELD;
}

static void add_text(const struct step *call, void *argument)
{
    struct tracing *tracing = argument;
    list_add(&tracing->run->derived,
             {DENIED_READ, tracing->subject, tracing->object->compartment, "heap",
              .site = place_address((struct place){tracing->object, call->end})});
}

/* Goes on at the calls of a function, or at the stores to a variable. */
static void trace_mentions(struct tracing *tracing, uint32_t address, int argument, int depth)
{
    const struct listing *listing;
    const struct mention_row *end, *each = loaded_mentions(tracing->object, address, &end);
    if (argument >= 0 && end - each > (depth ? MOST_CALLERS : MOST_CALLS))
        return;
    for (; each != end; each++) {
        if (!tracing->has_sightings && !loaded_takes_function(tracing->object, each->place))
            continue;
        const struct step *step = loaded_step(tracing->object, each, &listing);
        if (step && argument >= 0 && listing_calls(listing, step) &&
            (step->slot ? step->slot->address : step->target) == address)
            trace(tracing, listing, step, origins_of_argument(listing, step, argument), depth);
        else if (step && argument < 0 && stores_pointer(step) && step->to.kind == OPERAND_OBJECT &&
                 step->to.offset == address)
            trace(tracing, listing, step, origins_of(listing, step, step->from), depth);
    }
}

static void trace(struct tracing *tracing, const struct listing *listing, const struct step *passer,
                  origin_list origins, int depth)
{
    uint32_t function = listing->extent.start;
    int64_t shift = tracing->shift;
    list_each (origin, &origins) {
        const struct step *giver =
            origin->kind == ORIGIN_RESULT ? &listing->steps.items[origin->value] : NULL;
        bool is_object = origin->kind == ORIGIN_OBJECT, is_deep = depth >= DEEPEST_TRACE;
        if (origin->kind == ORIGIN_FRAME)
            add_handing(tracing, THING_FRAME, function, passer, NULL)->local = origin->value;
        else if (giver)
            add_handing(tracing, THING_BLOCK, giver->end, passer, giver);
        else if (is_object && loaded_is_function(tracing->object, origin->value))
            add_handing(tracing, THING_FUNCTION, (uint32_t)origin->value, passer, NULL);
        else if (is_object && loaded_is_variable(tracing->object, origin->value))
            add_handing(tracing, THING_VARIABLE, (uint32_t)origin->value, passer, NULL);
        if (origin->kind == ORIGIN_UNKNOWN || origin->kind == ORIGIN_NUMBER)
            continue;
        bool is_searched = tracing->way.field == NO_FIELD && tracing->has_sightings;
        struct origin shifted = *origin;
        *(is_object || origin->kind == ORIGIN_FRAME ? &shifted.value : &shifted.offset) += shift;
        if (is_searched && text_after(tracing->way.import, "_Z"))
            texts_find(tracing->object, listing, shifted, add_text, tracing);
        if (!is_new(tracing, *origin, function))
            continue;
        if (is_searched)
            trace_fields(tracing, listing, *origin, depth);
        tracing->shift = shifted.offset;
        if (origin->kind == ORIGIN_ARGUMENT && !is_deep)
            trace_mentions(tracing, function, (int)origin->value, depth + 1);
        else if (origin->kind == ORIGIN_VARIABLE && !is_deep &&
                 is_new(tracing, *origin, NO_ADDRESS))
            trace_mentions(tracing, (uint32_t)origin->value, -1, depth + 1);
        tracing->shift = shift;
    }
}

static void trace_client(struct tracing *tracing, struct loaded *object)
{
    tracing->object = object;
    tracing->has_sightings = false;
    list_each (sighting, &tracing->sightings)
        tracing->has_sightings |= sighting->place.object == object;
    list_each (import, &object->imports) {
        const struct relocation *slot = import->slot;
        if (strcmp(import->definer->compartment, tracing->subject) != 0)
            continue;
        loaded_survey(object);
        callbacks_grant_stacked(tracing->run, tracing->subject, object, slot);
        for (int argument = 0; argument < ARGUMENT_HOLDERS; argument++) {
            tracing->way = (struct way){slot->symbol->name, argument, NO_FIELD};
            tracing->visited.count = 0;
            trace_mentions(tracing, slot->address, argument, 0);
        }
    }
}

static bool is_same_callee(const struct step *one, const struct step *other)
{
    return *step_import(one) ? strcmp(step_import(one), step_import(other)) == 0
                             : one->target != NO_ADDRESS && one->target == other->target;
}

static bool allocates(const struct handing *handing)
{
    const struct step *call = handing->allocator;
    const struct listing *callee =
        call->slot ? NULL : loaded_function(handing->place.object, call->target);
    if (callee)
        list_each (step, &callee->steps) {
            enum wrapper_kind kind = wrappers_kind_of(callee, step);
            if (kind == WRAPPER || kind == WRAPPER_FOR_ONE_SIZE)
                return true;
        }
    return wrappers_is_allocator(step_import(call));
}

static void grant_memory(struct tracing *tracing, const struct handing *handing,
                         const struct handing *model)
{
    const char *owner = handing->place.object->compartment;
    if (handing->thing == THING_BLOCK && model->thing == THING_BLOCK &&
        is_same_callee(handing->allocator, model->allocator))
        owner = model->seen->owner;
    else if (handing->thing == THING_BLOCK && !allocates(handing))
        return;
    const char *(*const spell[])(struct place) = {place_function, place_variable, place_address};
    list_add(&tracing->run->derived,
             {model->seen->kind == DENIED_READ ? DENIED_READ : DENIED_WRITE, tracing->subject,
              owner, region_names[handing->thing], .site = spell[handing->thing](handing->place)});
}

static int compare_handings(const void *left, const void *right)
{
    const struct way *a = &((const struct handing *)left)->way,
                     *b = &((const struct handing *)right)->way;
    int order = strcmp(a->import, b->import);
    return order                        ? order
           : a->argument != b->argument ? a->argument - b->argument
                                        : (int)(a->field - b->field);
}

/* The run shows which frame was used, but not which of the variables that it hands over. */
static bool is_vague(const struct tracing *tracing, const struct handing *model)
{
    const struct handing *second = NULL;
    list_each (other, &tracing->handings) {
        if (model->thing != THING_FRAME || other->thing != THING_FRAME ||
            other->place.address != model->place.address || other->local == model->local)
            continue;
        if (second && second->local != other->local)
            return true;
        second = other;
    }
    return false;
}

/*
 * The handings of one way. Where one call passes several things and the run showed only some, the
 * program chooses among them, and the others get nothing.
 */
static void grant_way(struct tracing *tracing, const struct handing *first,
                      const struct handing *end)
{
    const struct handing *model = NULL;
    for (const struct handing *each = first; each < end; each++)
        if (each->seen && each->thing != THING_FUNCTION &&
            (!model || model->thing == THING_FRAME ||
             (each->thing != THING_FRAME && each->seen->kind == DENIED_READ)))
            model = each;
    for (const struct handing *each = first; model && each < end; each++) {
        bool is_alternative = false;
        for (const struct handing *other = first; !each->seen && other < end; other++)
            is_alternative |= other->seen && other->passer == each->passer;
        bool is_alike = each->seen || each->thing == THING_FRAME || !is_vague(tracing, model);
        if (each->thing != THING_FUNCTION && is_alike && !is_alternative &&
            !(each->seen && each->thing == THING_BLOCK))
            grant_memory(tracing, each, each->seen ? each : model);
    }
}

/*
 * A function that is an argument is meant to be called. One in a field is if the library has called
 * its neighbour, or has used that structure.
 */
static bool is_callback(const struct tracing *tracing, const struct handing *handing)
{
    list_each (other, &tracing->handings)
        if (handing->way.field == NO_FIELD ||
            (other->seen && (other->thing == THING_FUNCTION) == (other->way.field != NO_FIELD) &&
             other->way.argument == handing->way.argument &&
             other->way.import == handing->way.import))
            return true;
    return false;
}

static void gather_sightings(struct tracing *tracing)
{
    list_each (lesson, &tracing->run->seen) {
        bool is_access = lesson->kind == DENIED_READ || lesson->kind == DENIED_WRITE ||
                         lesson->kind == NOTED_UNWATCHED;
        if (lesson->is_dropped || strcmp(lesson->subject, tracing->subject) != 0 ||
            !(is_access ||
              (lesson->kind == DENIED_FUNCTION && strcmp(lesson->owner, POLICY_LIBC) != 0)))
            continue;
        enum thing thing = is_access ? THING_FRAME : THING_FUNCTION;
        while (thing < THING_BLOCK && strcmp(region_names[thing], lesson->name) != 0)
            thing++;
        struct place place =
            place_named(tracing->run, lesson->owner, is_access ? lesson->site : lesson->name);
        if (place.object && place.object->role != LOADED_RUNTIME)
            list_add(&tracing->sightings, {lesson, thing, place});
    }
}

static void grant_handings(struct tracing *tracing)
{
    const struct handing *first = tracing->handings.items, *end = first + tracing->handings.count;
    qsort(tracing->handings.items, tracing->handings.count, sizeof *first, compare_handings);
    list_each (handing, &tracing->handings) {
        if (handing->thing == THING_FUNCTION && is_callback(tracing, handing))
            callbacks_grant(tracing->run, tracing->subject, handing->place);
        if (handing + 1 == end || compare_handings(handing, handing + 1)) {
            grant_way(tracing, first, handing + 1);
            first = handing + 1;
        }
    }
}

static void derive_for(struct run *run, const char *subject)
{
    struct tracing tracing = {run, .subject = subject};
    gather_sightings(&tracing);
    list_each (sighting, &tracing.sightings)
        if (sighting->thing == THING_FUNCTION)
            callbacks_grant_siblings(run, subject, sighting->place);
    list_each (client, &run->objects) {
        tracing.handings.count = 0;
        if ((*client)->role != LOADED_RUNTIME && strcmp((*client)->compartment, subject) != 0)
            trace_client(&tracing, *client);
        if (tracing.handings.count)
            grant_handings(&tracing);
    }
    free(tracing.handings.items);
}

void derive_handings(struct run *run)
{
    list_each (object, &run->objects) {
        const char *name = (*object)->compartment;
        if (run_first_object(run, name) == *object &&
            (run_learns(run, name) || policy_limit(run->given, POLICY_ACL, name_of(name))))
            derive_for(run, name);
    }
}
