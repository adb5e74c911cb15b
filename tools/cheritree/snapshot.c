#include "tools/cheritree/snapshot.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "tools/cheritree/large.h"
#include "tools/cheritree/ranges.h"

#define DIGIT_BITS 11
#define DIGIT_COUNT (1U << DIGIT_BITS)
#define LOOKAHEAD 16
#define MOST_NAMES_LISTED 20

const char *kind_name(enum kind kind)
{
    static const char *const names[KIND_COUNT] = {"code", "data", "stack", "heap", "mapping"};
    return names[kind];
}

const char *permissions_name(unsigned permissions)
{
    static const char *const names[] = {"", "r", "w", "rw", "x", "rx", "wx", "rwx"};
    return names[permissions];
}

static bool lengthens_last(span_list *spans, struct span span)
{
    struct span *last = spans->count ? &spans->items[spans->count - 1] : NULL;
    if (!last || last->end != span.start || last->permissions != span.permissions ||
        last->owner != span.owner || last->kind != span.kind)
        return false;
    last->end = span.end;
    return true;
}

void spans_append(span_list *spans, struct span span)
{
    if (!lengthens_last(spans, span))
        list_add(spans, span);
}

static void add_hardware(struct snapshot *snapshot, struct span span)
{
    if (!lengthens_last(&snapshot->hardware, span))
        large_list_add(&snapshot->hardware, span);
}

int snapshot_owner_named(const struct snapshot *snapshot, const char *name)
{
    const char *const *owners = snapshot->owners.items;
    for (size_t i = 0; i < snapshot->owners.count; i++)
        if (strcmp(owners[i], name) == 0)
            return (int)i;
    int found = NO_OWNER;
    for (size_t i = 0; i < snapshot->owners.count; i++) {
        const char *colon = strchr(owners[i], ':');
        if (!colon || strcmp(colon + 1, name) != 0)
            continue;
        if (found != NO_OWNER)
            refuse("%s could be %s or %s", name, owners[found], owners[i]);
        found = (int)i;
    }
    return found;
}

void snapshot_choose(struct snapshot *snapshot, const char *name)
{
    int owner = snapshot_owner_named(snapshot, name);
    if (owner != NO_OWNER && (size_t)owner < snapshot->compartment_count) {
        snapshot->from = (uint16_t)owner;
        return;
    }
    char names[LINE_BYTES] = "";
    for (size_t i = 0; i < snapshot->compartment_count && i <= MOST_NAMES_LISTED; i++) {
        size_t used = strlen(names);
        text_format(names + used, sizeof names - used, "%s%s", i ? ", " : "",
                    i < MOST_NAMES_LISTED ? snapshot->owners.items[i] : "and more");
    }
    refuse("--from %s: there is no such compartment; there are %s", name, names);
}

struct key {
    uint64_t start;
    uint32_t place;
};

/* A radix sort: with millions of places, qsort would take longer than the walk. */
static struct key *sort_by_start(const struct snapshot *snapshot)
{
    size_t count = snapshot->places.count;
    struct key *keys = large_allocate(count * sizeof *keys);
    struct key *spare = large_allocate(count * sizeof *keys);
    for (uint32_t i = 0; i < count; i++)
        keys[i] = (struct key){snapshot->places.items[i].start, i};
    uint64_t varying = 0;
    for (size_t i = 1; i < count; i++)
        varying |= keys[i].start ^ keys[0].start;
    for (unsigned shift = 0; shift < 64 && varying >> shift; shift += DIGIT_BITS) {
        size_t next[DIGIT_COUNT + 1] = {0};
        for (size_t i = 0; i < count; i++)
            next[(keys[i].start >> shift) % DIGIT_COUNT + 1]++;
        for (size_t digit = 1; digit < DIGIT_COUNT; digit++)
            next[digit] += next[digit - 1];
        for (size_t i = 0; i < count; i++)
            spare[next[(keys[i].start >> shift) % DIGIT_COUNT]++] = keys[i];
        struct key *sorted = spare;
        spare = keys;
        keys = sorted;
    }
    large_free(spare, count * sizeof *keys);
    return keys;
}

/*
 * Neighbouring roots merge into one interval. Other places stay apart, so that each interval has
 * one path.
 */
static bool continues(const struct snapshot *snapshot, const struct interval *last,
                      const struct interval *next)
{
    if (last->end != next->start || last->permissions != next->permissions)
        return false;
    const struct place *left = place_of(snapshot, last), *right = place_of(snapshot, next);
    return left == right || (left->parent == FROM_NOTHING && right->parent == FROM_NOTHING &&
                             left->owner == right->owner && left->kind == right->kind);
}

static void add_interval(struct snapshot *snapshot, struct interval interval)
{
    const struct place *place = place_of(snapshot, &interval);
    struct tally *tally = &snapshot->tallies[place->owner];
    uint64_t bytes = interval.end - interval.start;
    totals_add(&snapshot->totals, bytes, interval.permissions);
    totals_add(&tally->totals, bytes, interval.permissions);
    tally->by_kind[place->kind] += bytes;

    size_t count = snapshot->intervals.count;
    if (count && continues(snapshot, &snapshot->intervals.items[count - 1], &interval))
        snapshot->intervals.items[count - 1].end = interval.end;
    else
        large_list_add(&snapshot->intervals, interval);
}

/*
 * Where places overlap, the one with the most permissions is shown, writing above all; then the one
 * with the shortest path.
 */
static bool explains_better(const struct place *place, const struct place *other)
{
    int gain = 2 * ((place->permissions & MAY_WRITE) - (other->permissions & MAY_WRITE)) +
               __builtin_popcount(place->permissions) - __builtin_popcount(other->permissions);
    return gain > 0 || (gain == 0 && place < other);
}

static void make_intervals(struct snapshot *snapshot)
{
    const struct place *places = snapshot->places.items;
    size_t count = snapshot->places.count, next = 0;
    struct key *keys = sort_by_start(snapshot);
    LIST(uint32_t) open = {0};
    for (uint64_t at = 0; next < count || open.count;) {
        at = open.count ? at : keys[next].start;
        for (; next < count && keys[next].start == at; next++) {
            const struct place *later =
                &places[keys[next + LOOKAHEAD < count ? next + LOOKAHEAD : next].place];
            __builtin_prefetch(later);
            __builtin_prefetch(&later->note);
            list_add(&open, keys[next].place);
        }
        struct interval interval = {at, next < count ? keys[next].start : UINT64_MAX, open.items[0],
                                    0, 0};
        list_each (index, &open) {
            const struct place *place = &places[*index];
            interval.end = place->end < interval.end ? place->end : interval.end;
            interval.permissions |= place->permissions;
            if (*index != interval.place && explains_better(place, &places[interval.place]))
                interval.place = *index;
        }
        if (interval.end > at)
            add_interval(snapshot, interval);
        at = interval.end;
        for (size_t i = open.count; i--;)
            if (places[open.items[i]].end <= at)
                open.items[i] = open.items[--open.count];
    }
    free(open.items);
    large_free(keys, count * sizeof *keys);
}

void snapshot_add_memory(struct snapshot *snapshot, struct span memory)
{
    for (const struct span *page = first_ending_after(&snapshot->pages, memory.start);
         page != list_end(&snapshot->pages) && page->start < memory.end; page++)
        add_hardware(snapshot,
                     (struct span){page->start > memory.start ? page->start : memory.start,
                                   page->end < memory.end ? page->end : memory.end,
                                   page->permissions, memory.kind, memory.owner});
}

unsigned snapshot_hardware_allows(const struct snapshot *snapshot, uint64_t start, uint64_t end)
{
    unsigned permissions = 0;
    for (const struct span *page = first_ending_after(&snapshot->pages, start);
         page != list_end(&snapshot->pages) && page->start < end; page++)
        permissions |= page->permissions;
    return permissions;
}

static void take_hardware_from_pointers(struct snapshot *snapshot)
{
    list_each (interval, &snapshot->intervals) {
        const struct place *place = place_of(snapshot, interval);
        struct span span = {interval->start, interval->end, interval->permissions, 0, 0};
        spans_append(&snapshot->pages, span);
        span.kind = place->kind;
        span.owner = place->owner;
        add_hardware(snapshot, span);
    }
}

static void compare_with_hardware(struct snapshot *snapshot)
{
    list_each (span, &snapshot->hardware) {
        uint64_t bytes = span->end - span->start;
        totals_add(&snapshot->hardware_totals, bytes, span->permissions);
        totals_add(&snapshot->tallies[span->owner].hardware, bytes, span->permissions);
    }
    const struct span *spans = snapshot->pages.items;
    size_t first = 0, count = snapshot->pages.count;
    list_each (interval, &snapshot->intervals) {
        while (first < count && spans[first].end <= interval->start)
            first++;
        for (size_t i = first; i < count && spans[i].start < interval->end; i++) {
            unsigned both = spans[i].permissions & interval->permissions;
            uint64_t start = spans[i].start > interval->start ? spans[i].start : interval->start;
            uint64_t end = spans[i].end < interval->end ? spans[i].end : interval->end;
            interval->hardware_permissions |= both;
            totals_add(&snapshot->usable, both ? end - start : 0, both);
        }
    }
}

static void judge_copies(const struct snapshot *snapshot, struct secret *secret)
{
    list_sort_by(&secret->copies, compare_ranges);
    list_each (copy, &secret->copies) {
        copy->place = NO_PLACE;
        copy->hardware_permissions =
            (uint8_t)snapshot_hardware_allows(snapshot, copy->start, copy->end);
    }
    for (uint32_t i = 0; secret->copies.count && i < snapshot->places.count; i++) {
        const struct place *place = &snapshot->places.items[i];
        for (struct copy *copy = first_ending_after(&secret->copies, place->start);
             copy != list_end(&secret->copies) && copy->start < place->end; copy++) {
            copy->place = copy->place == NO_PLACE ? i : copy->place;
            copy->permissions |= place->permissions;
        }
    }
}

void snapshot_finish(struct snapshot *snapshot)
{
    snapshot->tallies = allocate_zeroed(snapshot->owners.count * sizeof *snapshot->tallies);
    make_intervals(snapshot);
    if (snapshot->is_exact)
        take_hardware_from_pointers(snapshot);
    compare_with_hardware(snapshot);
    list_each (secret, &snapshot->secrets)
        judge_copies(snapshot, secret);
}
