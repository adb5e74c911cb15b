#include "tools/cheritree/process/copies.h"

#include "base/sys.h"
#include "base/text.h"
#include "tools/cheritree/report/output.h"
#include "tools/cheritree/secrets.h"

struct reading {
    const struct target *target;
    uint64_t read_bytes;
};

static void read_target(void *state, uint64_t address, void *buffer, size_t size)
{
    struct reading *reading = state;
    reading->read_bytes += size - target_read_some(reading->target, address, buffer, size);
}

/* A copy may run on into the next mappings, but not over a gap. */
static uint64_t limit_after(const struct target *target, const struct mapping *mapping, size_t size)
{
    uint64_t wanted = mapping->end + size;
    while (mapping->end < wanted && mapping + 1 != list_end(&target->mappings) &&
           mapping[1].start == mapping->end)
        mapping++;
    return mapping->end;
}

/* Returns whether there was something to read, and none of it could be. */
static bool search_mapping(struct snapshot *snapshot, const struct target *target,
                           const struct mapping *mapping, const span_list *filled)
{
    struct reading reading = {target, 0};
    list_each (secret, &snapshot->secrets) {
        /* The zeros that a secret starts with may lie on a page that was never touched. */
        size_t zeros = 0;
        while (!secret->bytes[zeros])
            zeros++;
        uint64_t limit = limit_after(target, mapping, secret->size);
        list_each (span, filled)
            secret_search(
                secret, span->start - mapping->start > zeros ? span->start - zeros : mapping->start,
                span->end, limit, read_target, &reading);
    }
    return filled->count && !reading.read_bytes;
}

static void note_unsearched(struct snapshot *snapshot, const struct mapping *mapping)
{
    snapshot->has_unsearched = true;
    snapshot->can_read_unsearched |=
        (snapshot_hardware_allows(snapshot, mapping->start, mapping->end) & MAY_READ) != 0;
}

/* Its threads died with their own rights, and the kernel stored zeros for what those denied. */
static bool is_keyed_core_of_first_release(const struct runtime *runtime)
{
    return runtime->target->core && runtime->debug.keys.rights && !runtime->debug.compartment_rows;
}

static void search_mappings(struct snapshot *snapshot, struct layout *layout)
{
    const struct target *target = layout->runtime.target;
    struct mapping_details *details = target_details(target);
    uint64_t left_out = 0;
    list_each (mapping, &target->mappings) {
        if (blocks_is_alias(layout->blocks, mapping))
            continue;
        span_list filled =
            target_filled(target, mapping, &details[mapping - target->mappings.items]);
        bool is_readable = mapping->permissions & MAY_READ;
        if (search_mapping(snapshot, target, mapping, &filled) && is_readable && *mapping->path) {
            list_add(&snapshot->caveats,
                     policy_format("%s cannot be read from outside, so copies in it were missed",
                                   mapping->path));
            note_unsearched(snapshot, mapping);
        }
        if (is_readable && target_lacks(target, mapping)) {
            left_out += mapping->end - mapping->start;
            note_unsearched(snapshot, mapping);
        }
        free(filled.items);
    }
    free(details);
    if (is_keyed_core_of_first_release(&layout->runtime)) {
        list_add(&snapshot->caveats,
                 "release 0.1.0 left out of this core file what its crashing thread could not "
                 "read, so copies there were missed");
        snapshot->has_unsearched = snapshot->can_read_unsearched = true;
    }
    if (left_out)
        list_add(&snapshot->caveats,
                 policy_format("%s of memory is not in the core file; unless the program never "
                               "touched that, copies in it were missed",
                               size_text(left_out).text));
}

static void place_in_heap(struct copy *copy, struct layout *layout)
{
    uint64_t size = copy->end - copy->start;
    copy->start = blocks_address_in_color(layout->blocks, copy->start);
    copy->end = copy->start + size;
    struct block block;
    bool is_known = blocks_find_any(layout->blocks, copy->start, &block);
    copy->owner = is_known ? blocks_site(layout->blocks, block.site)->owner : copy->owner;
    copy->kind = KIND_HEAP;
    copy->state = is_known && block.is_freed                           ? COPY_FREED
                  : is_known && copy->start - block.start < block.size ? COPY_LIVE
                                                                       : COPY_UNUSED;
}

static void place_copy(struct copy *copy, struct layout *layout)
{
    const struct region *region = layout_region_at(layout, copy->start);
    copy->owner = layout->runtime.no_owner;
    if (!region && heap_holds(&layout->runtime, copy->start)) {
        place_in_heap(copy, layout);
        return;
    }
    if (region) {
        copy->state = region->kind == KIND_HEAP ? COPY_UNKNOWN : COPY_LIVE;
    } else {
        region = range_at(&layout->regions, copy->start);
        copy->state = region && region->kind == KIND_STACK ? COPY_UNUSED : COPY_RUNTIME;
    }
    copy->kind = copy->state == COPY_RUNTIME ? KIND_MAPPING : region->kind;
    copy->owner = copy->state == COPY_RUNTIME ? copy->owner : region->owner;
}

void copies_find(struct snapshot *snapshot, struct layout *layout)
{
    if (snapshot->secrets.count)
        search_mappings(snapshot, layout);
    list_each (secret, &snapshot->secrets)
        list_each (copy, &secret->copies)
            place_copy(copy, layout);
}
