#include "tools/cheritree/process/runtime.h"

#include <string.h>

#include "base/sys.h"
#include "base/text.h"
#include "formats/session.h"

/* More than the runtime could ever have: a list this long runs in a circle. */
#define MOST_RECORDS (1U << 22)
#define MOST_COMPARTMENTS 65000

static bool is_runtime(const struct mapping *mapping)
{
    const char *rest = text_after(text_file_name(mapping->path), text_file_name(RUNTIME_PATH));
    return rest && (!*rest || strcmp(rest, DELETED_SUFFIX) == 0);
}

/*
 * Finds the debug structure by its magic number, so that the runtime's file need not exist any
 * more.
 */
static uint64_t find_structure(const struct target *target, const struct mapping *mapping)
{
    uint64_t words[PAGE_BYTES / WORD_BYTES];
    for (uint64_t page = mapping->start; page < mapping->end; page += PAGE_BYTES) {
        target_read_some(target, page, words, sizeof words);
        for (size_t i = 0; i < COUNT_OF(words); i++)
            if (words[i] == DEBUG_MAGIC)
                return page + i * WORD_BYTES;
    }
    return 0;
}

/*
 * The structure's size in the first release. Members added since read as 0 in an older core file.
 */
#define FIRST_DEBUG_BYTES (offsetof(struct debug, keys) + sizeof(struct debug_keys))

bool runtime_find(struct runtime *runtime, struct target *target)
{
    *runtime = (struct runtime){.target = target};
    uint64_t address = 0;
    list_each (mapping, &target->mappings)
        if (!address && (mapping->permissions & MAY_WRITE) && is_runtime(mapping))
            address = find_structure(target, runtime->file = mapping);
    if (!address)
        return false;
    uint64_t version = target_word(target, address + offsetof(struct debug, version));
    if (version != DEBUG_VERSION)
        refuse("%s: its runtime's debug structure has version %lu, and this cheritree reads "
               "version %d",
               target->name, version, DEBUG_VERSION);
    uint64_t size = target_word(target, address + offsetof(struct debug, size));
    if (size < FIRST_DEBUG_BYTES)
        refuse("%s: its runtime is older than this cheritree", target->name);
    target_read(target, address, &runtime->debug,
                size < sizeof runtime->debug ? size : sizeof runtime->debug);
    return true;
}

static _Noreturn void damaged(const struct runtime *runtime, const char *what)
{
    refuse("%s: the runtime's records are damaged: %s", runtime->target->name, what);
}

uint64_t runtime_field(const struct runtime *runtime, uint64_t record, struct debug_field field)
{
    uint64_t value = 0;
    if (field.size > sizeof value)
        damaged(runtime, "a field is longer than a word");
    target_read(runtime->target, record + field.offset, &value, field.size);
    return value;
}

uint64_t word_part(uint64_t word, struct debug_field field)
{
    return word >> 8 * field.offset & ((1ULL << 8 * field.size) - 1);
}

uint16_t runtime_owner(const struct runtime *runtime, uint64_t id)
{
    return id < runtime->owner_of_id.count ? runtime->owner_of_id.items[id] : runtime->no_owner;
}

/* The records of a linked list. */
static address_list runtime_list(const struct runtime *runtime, uint64_t first,
                                 struct debug_field next)
{
    address_list records = {0};
    for (uint64_t record = first; record; record = runtime_field(runtime, record, next)) {
        if (records.count == MOST_RECORDS)
            damaged(runtime, "a list has no end");
        list_add(&records, record);
    }
    return records;
}

address_list runtime_threads(const struct runtime *runtime)
{
    return runtime_list(runtime, target_word(runtime->target, runtime->debug.threads),
                        runtime->debug.thread_next);
}

address_list runtime_floating_contexts(const struct runtime *runtime)
{
    const struct debug *debug = &runtime->debug;
    address_list contexts = {0};
    uint64_t count = runtime_field(runtime, debug->floating_count, (struct debug_field){0, 4});
    for (uint64_t number = 1; number <= count && number < MOST_RECORDS; number++) {
        int chunk = 63 - __builtin_clzll(number);
        uint64_t start = target_word(runtime->target, debug->floating_chunks + chunk * WORD_BYTES);
        if (start)
            list_add(&contexts, start + (number - (1ULL << chunk)) * debug->floating_bytes);
    }
    return contexts;
}

/* Two libraries of one name are one owner, since a report could not tell them apart. */
static void read_compartments(struct runtime *runtime)
{
    const struct debug *debug = &runtime->debug;
    if (!debug->compartment_count || debug->compartment_count > MOST_COMPARTMENTS)
        damaged(runtime, "the count of compartments is impossible");
    for (size_t id = 0; id < debug->compartment_count; id++) {
        uint64_t record = debug->compartments + id * debug->compartment_bytes;
        char *name =
            target_text(runtime->target, runtime_field(runtime, record, debug->compartment_name));
        uint16_t owner = 0;
        while (owner < runtime->owners.count && strcmp(runtime->owners.items[owner], name) != 0)
            owner++;
        list_add(&runtime->owner_of_id, owner);
        if (owner == runtime->owners.count)
            list_add(&runtime->owners, name);
        else
            free(name);
    }
    runtime->shared_owner = (uint16_t)runtime->owners.count;
    list_add(&runtime->owners, "[shared]");
    runtime->no_owner = (uint16_t)runtime->owners.count;
    list_add(&runtime->owners, "[unowned]");
}

/* Checks the members that this tool divides or shifts by. */
static bool is_possible(const struct debug *debug)
{
    const struct debug_heap *heap = &debug->heap;
    return debug->stack_bytes && debug->frame_bytes && debug->native_stack < MOST_COMPARTMENTS &&
           (!heap->size || (heap->zone_bits < ADDRESS_BITS && heap->window_colors &&
                            heap->size >> heap->zone_bits == heap->pool_count + 1 &&
                            heap->record_state && heap->record_extent && heap->record_site));
}

/* The colors' zone has only shared memory of the heap's, and a pool's its slots and records. */
static bool is_heaps_own(const struct runtime *runtime, const struct mapping *mapping)
{
    const struct debug_heap *heap = &runtime->debug.heap;
    uint64_t zone = (mapping->start - heap->start) >> heap->zone_bits;
    if (!zone)
        return text_after(mapping->path, "/dev/zero");
    uint64_t pool = heap->pools + (zone - 1) * heap->pool_bytes;
    uint64_t used = runtime_field(runtime, pool, heap->pool_used);
    uint64_t record_bytes = used * WORD_BYTES
                            << runtime_field(runtime, pool, heap->pool_record_shift) % 64;
    return mapping->end + record_bytes >= runtime_field(runtime, pool, heap->pool_first_record) &&
           mapping->start <= runtime_field(runtime, pool, heap->pool_origin) +
                                 used * runtime_field(runtime, pool, heap->pool_slot_size);
}

static void find_mappings_within_heap(struct runtime *runtime)
{
    const struct debug_heap *heap = &runtime->debug.heap;
    /* A heap that holds the colors' records is one reservation, with room for nothing else. */
    if (heap->color_records - heap->start < heap->size)
        return;
    list_each (mapping, &runtime->target->mappings)
        if (mapping->start - heap->start < heap->size && !is_heaps_own(runtime, mapping))
            list_add(&runtime->within_heap, {.start = mapping->start, .end = mapping->end});
}

void runtime_read(struct runtime *runtime)
{
    const struct debug *debug = &runtime->debug;
    if (!debug->on_change)
        refuse("%s: its program has not been loaded yet", runtime->target->name);
    if (!is_possible(debug))
        damaged(runtime, "its debug structure is impossible");
    if (debug->compartment_rows)
        runtime->debug.compartment_count = target_word(runtime->target, debug->compartment_rows);
    read_compartments(runtime);
    find_mappings_within_heap(runtime);
    address_list records = runtime_list(runtime, debug->first_object, debug->object_next);
    list_each (record, &records) {
        uint64_t base = runtime_field(runtime, *record, debug->object_base);
        uint64_t size = runtime_field(runtime, *record, debug->object_size);
        uint64_t gates = runtime_field(runtime, *record, debug->object_gates);
        /* dlclose may have unmapped an object that still has its record. */
        if (size && target_mapping_at(runtime->target, base))
            list_add(
                &runtime->modules,
                {.start = base,
                 .end = base + size,
                 .runtime = runtime,
                 .record = *record,
                 .gates = gates,
                 .gates_end = gates + runtime_field(runtime, *record, debug->object_gates_size)});
    }
    free(records.items);
    list_sort_by(&runtime->modules, compare_ranges);
    modules_report(runtime);
}

void runtime_close(struct runtime *runtime)
{
    for (size_t i = 0; i < runtime->shared_owner; i++)
        free((char *)runtime->owners.items[i]);
    free(runtime->owners.items);
    free(runtime->owner_of_id.items);
    list_each (module, &runtime->modules)
        module_close(module);
    free(runtime->modules.items);
    free(runtime->within_heap.items);
    dwfl_end(runtime->dwfl);
}

static void add_span(span_list *spans, uint64_t start, uint64_t size)
{
    if (start)
        list_add(spans, {.start = start, .end = align_up(start + size, PAGE_BYTES)});
}

static void add_threads(const struct runtime *runtime, span_list *spans)
{
    const struct debug *debug = &runtime->debug;
    address_list threads = runtime_threads(runtime), floating = runtime_floating_contexts(runtime);
    list_each (thread, &threads) {
        uint64_t home = runtime_field(runtime, *thread, debug->thread_home);
        uint64_t end = runtime_field(runtime, home, debug->context_end) + PAGE_BYTES;
        add_span(spans, *thread, end - *thread);
        add_span(spans, runtime_field(runtime, *thread, debug->thread_heap_state), 1);
    }
    list_each (context, &floating)
        add_span(spans, *context, debug->floating_bytes);
    free(threads.items);
    free(floating.items);
}

static void add_heap(const struct runtime *runtime, span_list *spans)
{
    const struct debug_heap *heap = &runtime->debug.heap;
    uint64_t start = heap->start, end = start + heap->size;
    list_each (other, &runtime->within_heap) {
        if (other->start > start)
            add_span(spans, start, other->start - start);
        start = other->end;
    }
    if (end > start)
        add_span(spans, start, end - start);
    const struct mapping *records = target_mapping_at(runtime->target, heap->color_records);
    if (records && heap->color_records >= end)
        add_span(spans, records->start, records->end - records->start);
}

span_list runtime_memory(const struct runtime *runtime)
{
    const struct debug *debug = &runtime->debug;
    const struct target *target = runtime->target;
    span_list spans = {0};
    add_span(&spans, debug->code_start, debug->image_end - debug->code_start);
    add_heap(runtime, &spans);
    add_span(&spans, debug->heap.sites, debug->heap.sites_size);
    add_span(&spans, target_word(target, debug->seals.table), debug->seals.table_size);
    add_threads(runtime, &spans);
    address_list kept = runtime_list(runtime, target_word(target, debug->kept_blocks),
                                     (struct debug_field){0, WORD_BYTES});
    list_each (block, &kept)
        add_span(&spans, *block, target_word(target, *block + WORD_BYTES));
    free(kept.items);
    list_each (module, &runtime->modules) {
        uint64_t links = runtime_field(runtime, module->record, debug->object_links);
        add_span(&spans, links, module->gates_end - links);
        add_span(&spans, runtime_field(runtime, module->record, debug->object_tables),
                 runtime_field(runtime, module->record, debug->object_tables_size));
    }
    return spans;
}

struct module *runtime_module_at(const struct runtime *runtime, uint64_t address)
{
    return range_at(&runtime->modules, address);
}

uint64_t runtime_original_pc(const struct runtime *runtime, uint64_t pc)
{
    list_each (module, &runtime->modules)
        if (pc >= module->gates && pc < module->gates_end)
            return module_pc_of_stub(module, pc);
    return pc;
}
