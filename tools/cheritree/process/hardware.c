#include "tools/cheritree/process/hardware.h"

#include <string.h>

#include "base/sys.h"
#include "policy/files/memory.h"

#define MOST_RANGES (1UL << 24)

/* A compartment that has the name that was asked about. Each bit of `rights` takes a right away. */
struct subject {
    size_t id;
    uint32_t rights;
    bool serves;
};
typedef LIST(struct subject) subject_list;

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
        struct keyed_range range = {runtime_field(runtime, row, keys->range_first) * PAGE_BYTES,
                                    runtime_field(runtime, row, keys->range_end) * PAGE_BYTES, 0,
                                    runtime->no_owner};
        if (audience) {
            uint64_t owner = runtime_field(runtime, region, keys->region_owner);
            uint64_t word = runtime_field(runtime, owner, debug->compartment_word);
            range.levels = audience + keys->audience_levels;
            range.owner = runtime_owner(runtime, word_part(word, debug->word_id));
        }
        list_add(&ranges, range);
    }
    /* The process may have been paused while it was moving rows. */
    list_sort_by(&ranges, compare_ranges);
    return ranges;
}

static void add_span(struct snapshot *snapshot, uint64_t start, uint64_t end, unsigned permissions)
{
    if (start < end && permissions)
        spans_append(&snapshot->pages, (struct span){start, end, (uint8_t)permissions, 0, 0});
}

/* No page can be written that cannot be read. */
static unsigned page_allows(const struct mapping *mapping)
{
    return mapping->permissions | (mapping->permissions & MAY_WRITE ? MAY_READ : 0);
}

static unsigned audience_allows(const struct runtime *runtime, const struct keyed_range *range,
                                const subject_list *subjects)
{
    unsigned permissions = MAY_EXECUTE;
    list_each (subject, subjects) {
        uint64_t level =
            runtime_field(runtime, range->levels + subject->id, (struct debug_field){0, 1});
        permissions |= (level > 0 ? MAY_READ : 0) | (level > 1 ? MAY_WRITE : 0);
    }
    return permissions;
}

static unsigned key_allows(const subject_list *subjects, uint8_t key)
{
    unsigned permissions = 0;
    list_each (subject, subjects)
        permissions |= cpu_key_allows(subject->rights, key);
    return permissions;
}

static void add_guarded(struct snapshot *snapshot, const struct runtime *runtime,
                        const subject_list *subjects)
{
    const struct target *target = runtime->target;
    keyed_list ranges = hardware_keyed_ranges(runtime);
    struct mapping_details *details = target_details(target);
    uint8_t trusted_key = details[runtime->file - target->mappings.items].key;
    list_each (mapping, &target->mappings) {
        uint8_t key = details[mapping - target->mappings.items].key;
        unsigned by_key = page_allows(mapping) & key_allows(subjects, key);
        /* The runtime lets any write to the C runtime's data through, unless it changes a pointer
         * to code. */
        unsigned unowned = key == trusted_key ? by_key : page_allows(mapping);
        uint64_t at = mapping->start;
        for (const struct keyed_range *range = first_ending_after(&ranges, at);
             range != list_end(&ranges) && range->start < mapping->end; range++) {
            uint64_t start = range->start > at ? range->start : at;
            uint64_t end = range->end < mapping->end ? range->end : mapping->end;
            add_span(snapshot, at, start, by_key);
            add_span(snapshot, start, end,
                     range->levels
                         ? page_allows(mapping) & audience_allows(runtime, range, subjects)
                         : unowned);
            at = end > start ? end : start;
        }
        add_span(snapshot, at, mapping->end, by_key);
    }
    free(details);
    free(ranges.items);
}

static uint64_t original_of(const struct runtime *runtime, const char *name)
{
    list_each (module, &runtime->modules)
        list_each (symbol, &module_open(module)->elf.dynamic_symbols)
            if (symbol->defined && !symbol->copied && strcmp(symbol->name, name) == 0)
                return module->start + symbol->address;
    return 0;
}

/*
 * A copy relocation puts a library's variable on the program's pages. The runtime lets through each
 * access to it that would be allowed where it came from.
 */
static void add_copied_variables(struct snapshot *snapshot, const struct runtime *runtime)
{
    span_list copies = {0}, pages = snapshot->pages;
    list_each (module, &runtime->modules) {
        list_each (symbol, &module_open(module)->elf.dynamic_symbols) {
            uint64_t original = symbol->copied ? original_of(runtime, symbol->name) : 0;
            uint64_t start = module->start + symbol->address;
            if (original && symbol->size)
                list_add(&copies,
                         {start, start + symbol->size,
                          (uint8_t)snapshot_hardware_allows(snapshot, original, original + 1), 0,
                          0});
        }
    }
    list_sort_by(&copies, compare_ranges);
    snapshot->pages = (span_list){0};
    const struct span *copy = copies.items, *page = pages.items;
    for (uint64_t at = 0, next = 0; next != UINT64_MAX; at = next) {
        while (copy != list_end(&copies) && copy->end <= at)
            copy++;
        while (page != list_end(&pages) && page->end <= at)
            page++;
        const struct span *both[] = {copy != list_end(&copies) ? copy : NULL,
                                     page != list_end(&pages) ? page : NULL};
        unsigned permissions = 0;
        next = UINT64_MAX;
        for (size_t i = 0; i < COUNT_OF(both); i++) {
            bool is_inside = both[i] && both[i]->start <= at;
            uint64_t edge = is_inside ? both[i]->end : both[i] ? both[i]->start : UINT64_MAX;
            next = edge < next ? edge : next;
            permissions |= is_inside ? both[i]->permissions : 0;
        }
        add_span(snapshot, at, next, permissions);
    }
    free(copies.items);
    free(pages.items);
}

static void add_subject(subject_list *subjects, const struct runtime *runtime, size_t id)
{
    const struct debug *debug = &runtime->debug;
    const struct debug_keys *keys = &debug->keys;
    list_each (known, subjects)
        if (known->id == id)
            return;
    struct subject subject = {.id = id};
    subject.serves =
        keys->rights && runtime_field(runtime, debug->compartments + id * debug->compartment_bytes,
                                      keys->compartment_serves);
    if (keys->rights && !subject.serves)
        subject.rights = (uint32_t)runtime_field(runtime, keys->rights + id * keys->rights_stride,
                                                 (struct debug_field){0, sizeof subject.rights});
    list_add(subjects, subject);
}

/* Libraries of one name have a compartment each. One that has been unloaded keeps its row. */
static subject_list subjects_of(const struct runtime *runtime, uint16_t owner)
{
    subject_list subjects = {0};
    list_each (module, &runtime->modules)
        if (module_has_owner(module, owner))
            for (size_t part = 0; part < module->part_owners.count; part++)
                if (module->part_owners.items[part] == owner)
                    add_subject(&subjects, runtime, module_part_id(module, part));
    for (size_t id = 0; !subjects.count; id++)
        if (runtime->owner_of_id.items[id] == owner)
            add_subject(&subjects, runtime, id);
    return subjects;
}

static void find_pages(struct snapshot *snapshot, const struct runtime *runtime,
                       const subject_list *subjects)
{
    bool serves = false;
    snapshot->is_isolated = true;
    list_each (subject, subjects) {
        serves |= subject->serves;
        snapshot->is_isolated &= subject->rights != 0;
    }
    if (snapshot->is_isolated) {
        snapshot->hardware_rule = "what its protection keys allow";
        add_guarded(snapshot, runtime, subjects);
        add_copied_variables(snapshot, runtime);
        if (runtime->debug.is_auditing)
            list_add(&snapshot->caveats,
                     "the process runs with --audit, so an access that the hardware denies is "
                     "reported and then allowed, and counts as allowed from then on");
        return;
    }
    snapshot->hardware_rule = serves ? "it has its callers' rights, so it may read everything"
                                     : "it is not confined, so it can read everything";
    list_each (mapping, &runtime->target->mappings)
        add_span(snapshot, mapping->start, mapping->end, page_allows(mapping));
}

static void add_region(struct snapshot *snapshot, const struct region *region)
{
    snapshot_add_memory(snapshot,
                        (struct span){region->start, region->end, 0, region->kind, region->owner});
}

/* Dividing an object by its symbols takes long, and only a split one has several owners. */
static void add_module(struct snapshot *snapshot, const struct region *whole)
{
    struct module *module = module_open(whole->module);
    const struct target *target = module->runtime->target;
    if (module_is_split(module)) {
        list_each (region, module_regions(module))
            if (region->start >= whole->start && region->end <= whole->end)
                add_region(snapshot, region);
        return;
    }
    for (const struct mapping *mapping = target_mapping_from(target, whole->start);
         mapping != list_end(&target->mappings) && mapping->start < whole->end; mapping++)
        snapshot_add_memory(
            snapshot, (struct span){mapping->start > whole->start ? mapping->start : whole->start,
                                    mapping->end < whole->end ? mapping->end : whole->end, 0,
                                    mapping->permissions & MAY_EXECUTE ? KIND_CODE : KIND_DATA,
                                    module->part_owners.items[0]});
}

/*
 * Only what a pointer could reach is counted. The runtime's records, and the room that it reserves
 * in stacks and heaps, grow with a policy, though the program has no more memory than before.
 */
static void add_memory_in_use(struct snapshot *snapshot, struct layout *layout)
{
    struct block block = {0};
    bool has_block = blocks_next(layout->blocks, &block);
    for (const struct region *region = layout->regions.items;; region++) {
        bool is_last = region == list_end(&layout->regions);
        for (; has_block && (is_last || block.start < region->start);
             has_block = blocks_next(layout->blocks, &block))
            if (block.size)
                snapshot_add_memory(
                    snapshot, (struct span){block.start, block.start + block.size, 0, KIND_HEAP,
                                            blocks_site(layout->blocks, block.site)->owner});
        if (is_last)
            return;
        if (region->role == ROLE_MODULE)
            add_module(snapshot, region);
        else if (region->role != ROLE_NOWHERE && !heap_holds(&layout->runtime, region->start))
            add_region(snapshot, region);
    }
}

void hardware_reach(struct snapshot *snapshot, struct layout *layout)
{
    subject_list subjects = subjects_of(&layout->runtime, snapshot->from);
    if (subjects.count > 1)
        list_add(&snapshot->caveats,
                 policy_format("%zu compartments are called %s, and whatever one of them can reach "
                               "counts; to tell them apart, declare each by its path in a policy",
                               subjects.count, snapshot->owners.items[snapshot->from]));
    find_pages(snapshot, &layout->runtime, &subjects);
    free(subjects.items);
    add_memory_in_use(snapshot, layout);
}
