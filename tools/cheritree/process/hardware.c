#include "tools/cheritree/process/hardware.h"

#include "base/sys.h"

#define MOST_RANGES (1UL << 24)

keyed_list hardware_keyed_ranges(const struct runtime *runtime)
{
    const struct debug *debug = &runtime->debug;
    const struct debug_keys *keys = &debug->keys;
    keyed_list ranges = {0};
    uint64_t count = keys->ranges ? target_word(runtime->target, keys->range_count) : 0;
    uint64_t row = count ? target_word(runtime->target, keys->ranges) : 0;
    for (size_t i = 0; i < count && i < MOST_RANGES; i++, row += keys->range_bytes) {
        uint64_t region =
            keys->regions + runtime_field(runtime, row, keys->range_region) * keys->region_bytes;
        uint64_t audience = runtime_field(runtime, region, keys->region_audience);
        if (!audience)
            continue;
        uint64_t word = runtime_field(runtime, runtime_field(runtime, region, keys->region_owner),
                                      debug->compartment_word);
        list_add(&ranges, {runtime_field(runtime, row, keys->range_first) * PAGE_BYTES,
                           runtime_field(runtime, row, keys->range_end) * PAGE_BYTES,
                           audience + keys->audience_levels,
                           runtime_owner(runtime, word_part(word, debug->word_id))});
    }
    /* The process may have been paused while it was moving rows. */
    list_sort_by(&ranges, compare_ranges);
    return ranges;
}

static void add_span(struct snapshot *snapshot, uint64_t start, uint64_t end, unsigned permissions)
{
    if (start < end && permissions)
        spans_append(&snapshot->hardware, (struct span){start, end, (uint8_t)permissions});
}

static unsigned audience_allows(const struct runtime *runtime, const struct keyed_range *range,
                                size_t id)
{
    uint64_t level = runtime_field(runtime, range->levels + id, (struct debug_field){0, 1});
    return MAY_EXECUTE | (level > 0 ? MAY_READ : 0) | (level > 1 ? MAY_WRITE : 0);
}

static void add_guarded(struct snapshot *snapshot, const struct runtime *runtime, size_t id)
{
    const struct target *target = runtime->target;
    const struct debug_keys *keys = &runtime->debug.keys;
    uint32_t rights = (uint32_t)runtime_field(runtime, keys->rights + id * keys->rights_stride,
                                              (struct debug_field){0, sizeof rights});
    keyed_list ranges = hardware_keyed_ranges(runtime);
    uint8_t *key_of = target_keys(target);
    list_each (mapping, &target->mappings) {
        unsigned by_key =
            mapping->permissions & cpu_key_allows(rights, key_of[mapping - target->mappings.items]);
        uint64_t at = mapping->start;
        for (const struct keyed_range *range = first_ending_after(&ranges, at);
             range != list_end(&ranges) && range->start < mapping->end; range++) {
            uint64_t start = range->start > at ? range->start : at;
            uint64_t end = range->end < mapping->end ? range->end : mapping->end;
            add_span(snapshot, at, start, by_key);
            add_span(snapshot, start, end,
                     mapping->permissions & audience_allows(runtime, range, id));
            at = end > start ? end : start;
        }
        add_span(snapshot, at, mapping->end, by_key);
    }
    free(key_of);
    free(ranges.items);
}

void hardware_reach(struct snapshot *snapshot, const struct runtime *runtime)
{
    const struct debug *debug = &runtime->debug;
    size_t id = 0;
    while (runtime->owner_of_id.items[id] != snapshot->from)
        id++;
    if (debug->keys.rights &&
        !runtime_field(runtime, debug->compartments + id * debug->compartment_bytes,
                       debug->keys.compartment_serves)) {
        snapshot->hardware_rule = runtime->target->core
                                      ? "what its protection keys allow, and the runtime's memory"
                                      : "what its protection keys allow";
        add_guarded(snapshot, runtime, id);
        return;
    }
    snapshot->hardware_rule = debug->keys.rights
                                  ? "it has its callers' rights, so at most every mapping"
                                  : "memory is not isolated, so every accessible mapping";
    list_each (mapping, &runtime->target->mappings)
        add_span(snapshot, mapping->start, mapping->end, mapping->permissions);
}
