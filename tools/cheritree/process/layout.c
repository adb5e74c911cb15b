#include "tools/cheritree/process/layout.h"

#include <string.h>

#include "base/sys.h"
#include "base/text.h"
#include "tools/cheritree/process/hardware.h"

/* How glibc describes a field to debuggers: its bits, its count and its offset. */
#define DESCRIBED_OFFSET ((struct debug_field){8, 4})
/* As much as the runtime gives the loader's key to (rtld/keys/objects.c). */
#define LINK_MAP_BYTES 1280
#define RANDOM_BYTES 16
#define TLS_VECTOR_ENTRY_BYTES (2 * WORD_BYTES)

/* The address of a variable of the C runtime. */
static uint64_t libc_variable(struct runtime *runtime, const char *name)
{
    list_each (module, &runtime->modules) {
        if (!module_has_owner(module, LIBC_OWNER))
            continue;
        list_each (symbol, &module_open(module)->elf.dynamic_symbols)
            if (symbol->defined && strcmp(symbol->name, name) == 0)
                return module->start + symbol->address;
    }
    refuse("%s: it has no C library that defines %s", runtime->target->name, name);
}

static struct region plain(uint64_t start, uint64_t end, const char *name, enum kind kind,
                           uint16_t owner)
{
    return (struct region){.start = start,
                           .end = end,
                           .name = name,
                           .owner = owner,
                           .role = ROLE_MAPPING,
                           .kind = kind,
                           .holds_pointers = true};
}

/* A file that is only read holds no address of this run, and a shared one may be a device. */
static bool may_hold_pointers(const struct mapping *mapping)
{
    bool is_memory = !*mapping->path || text_after(mapping->path, "/dev/zero") ||
                     text_after(mapping->path, "/memfd:") || text_after(mapping->path, "/SYSV");
    return is_memory || (!mapping->is_shared && (mapping->permissions & MAY_WRITE));
}

static bool is_vdso(const struct target *target, const struct mapping *mapping)
{
    char magic[SELFMAG];
    return !*mapping->path && mapping->permissions == (MAY_READ | MAY_EXECUTE) &&
           !target_read_some(target, mapping->start, magic, SELFMAG) &&
           memcmp(magic, ELFMAG, SELFMAG) == 0;
}

/* Under protection keys the runtime records each mapping of the program's. The rest is its own. */
static void hide_unrecorded(struct layout *layout, const keyed_list *keyed)
{
    region_list layer = {0};
    list_each (mapping, &layout->runtime.target->mappings) {
        if (!(mapping->permissions & MAY_WRITE) || !may_hold_pointers(mapping))
            continue;
        uint64_t at = mapping->start;
        for (const struct keyed_range *range = first_ending_after(keyed, at);
             range != list_end(keyed) && range->start < mapping->end; at = range++->end)
            if (range->start > at)
                list_add(&layer, {.start = at, .end = range->start, .role = ROLE_NOWHERE});
        if (mapping->end > at)
            list_add(&layer, {.start = at, .end = mapping->end, .role = ROLE_NOWHERE});
    }
    regions_paint(&layout->regions, &layer);
}

static void paint_mappings(struct layout *layout)
{
    struct runtime *runtime = &layout->runtime;
    const struct target *target = runtime->target;
    const struct mapping *heap =
        target_mapping_at(target, target_word(target, libc_variable(runtime, "__curbrk")) - 1);
    keyed_list keyed = hardware_keyed_ranges(runtime);
    list_each (mapping, &target->mappings) {
        struct region region =
            plain(mapping->start, mapping->end, *mapping->path ? mapping->path : "anonymous memory",
                  KIND_MAPPING, runtime->no_owner);
        region.holds_pointers = may_hold_pointers(mapping);
        if (mapping == heap)
            region =
                plain(region.start, region.end, "the C library's heap", KIND_HEAP, region.owner);
        const struct keyed_range *range = range_at(&keyed, mapping->start);
        if (range && range->end >= mapping->end)
            region.owner = range->owner;
        if (is_vdso(target, mapping))
            region.name = "the vDSO";
        list_add(&layout->regions, region);
    }
    if (keyed.count)
        hide_unrecorded(layout, &keyed);
    free(keyed.items);
}

static void add_strings(region_list *layer, const char *bytes, uint64_t start, uint64_t end)
{
    for (uint64_t at = start, length; at < end; at += length + 1) {
        length = strnlen(bytes + (at - start), end - at - 1);
        struct region string =
            plain(at, at + length + 1, "a string of the arguments or the environment", KIND_STACK,
                  LIBC_OWNER);
        string.holds_pointers = false;
        if (length)
            list_add(layer, string);
    }
}

/*
 * What the kernel put above the first stack: argc, three vectors, some random bytes and the
 * strings. Each is a region of its own, as on CHERI. The gap among them is left out, since its size
 * differs in each run.
 */
static void paint_arguments(struct layout *layout)
{
    static const char *const names[] = {"argv", "the environment", "the auxiliary vector"};
    const struct target *target = layout->runtime.target;
    uint64_t start = target_word(target, libc_variable(&layout->runtime, "__libc_stack_end"));
    const struct mapping *stack = target_mapping_at(target, start);
    if (!stack || start % WORD_BYTES)
        return;
    region_list layer = {0};
    list_add(&layer, {.start = start,
                      .end = stack->end,
                      .owner = LIBC_OWNER,
                      .role = ROLE_NOWHERE,
                      .kind = KIND_STACK});
    regions_paint(&layout->regions, &layer);

    uint64_t *words = allocate_zeroed(stack->end - start), end = stack->end - RANDOM_BYTES;
    target_read_some(target, start, words, stack->end - start);
    uint64_t first = start, argument_count = *words;
    size_t vector = 0;
    for (uint64_t i = 1, at; (at = start + i * WORD_BYTES) < end; i++) {
        end = words[i] > at && words[i] < end ? words[i] : end;
        if (!words[i] && i > argument_count && vector < COUNT_OF(names) - 1) {
            list_add(&layer,
                     plain(first, at + WORD_BYTES, names[vector++], KIND_STACK, LIBC_OWNER));
            first = at + WORD_BYTES;
        }
    }
    list_add(&layer,
             plain(first, align_down(end, WORD_BYTES), names[vector], KIND_STACK, LIBC_OWNER));
    list_add(&layer,
             plain(end, end + RANDOM_BYTES, "the kernel's random bytes", KIND_STACK, LIBC_OWNER));
    end += RANDOM_BYTES;
    add_strings(&layer, (char *)words + (end - start), end, stack->end);
    regions_paint(&layout->regions, &layer);
    free(words);
}

static void paint_modules_and_runtime(struct layout *layout)
{
    region_list layer = {0};
    list_each (module, &layout->runtime.modules)
        list_add(
            &layer,
            {.start = module->start, .end = module->end, .module = module, .role = ROLE_MODULE});
    regions_paint(&layout->regions, &layer);
    span_list own = runtime_memory(&layout->runtime);
    list_each (span, &own)
        list_add(&layer, {.start = span->start, .end = span->end, .role = ROLE_NOWHERE});
    regions_paint(&layout->regions, &layer);
    free(own.items);
}

/*
 * The system's loader is trusted like the runtime, so the walk does not enter it. Its records lead
 * to every object and thread, and lazy binding leaves pointers to them in every GOT, on stacks and
 * in a register.
 */
static void hide_loader(struct layout *layout)
{
    struct runtime *runtime = &layout->runtime;
    layout->loader = runtime_module_at(runtime, libc_variable(runtime, "__libc_stack_end"));
    region_list layer = {0};
    list_add(&layer,
             {.start = layout->loader->start, .end = layout->loader->end, .role = ROLE_NOWHERE});
    list_each (module, &runtime->modules) {
        uint64_t map = runtime_field(runtime, module->record, runtime->debug.object_link_map);
        const struct region *region = range_at(&layout->regions, map);
        struct block block;
        if (heap_holds(runtime, map))
            blocks_reach(layout->blocks, map, &block);
        else if (region && region->role == ROLE_MAPPING && region->kind == KIND_MAPPING)
            list_add(&layer, {.start = align_down(map, PAGE_BYTES),
                              .end = align_up(map + LINK_MAP_BYTES, PAGE_BYTES),
                              .role = ROLE_NOWHERE});
    }
    regions_paint(&layout->regions, &layer);
}

/* 0 if the thread has not used it yet. `offset` is that of a block in the static TLS. */
static uint64_t tls_block(struct blocks *blocks, const struct task *task, uint64_t number,
                          int64_t offset)
{
    uint64_t pointer = task->cpu.thread_pointer;
    if (offset > 0)
        return pointer - (uint64_t)offset;
    uint64_t vector = blocks_read_word(blocks, pointer + THREAD_TLS_VECTOR * WORD_BYTES);
    uint64_t length = blocks_read_word(blocks, vector - TLS_VECTOR_ENTRY_BYTES);
    uint64_t block = blocks_read_word(blocks, vector + number * TLS_VECTOR_ENTRY_BYTES);
    return number <= length && block != UINT64_MAX ? block : 0;
}

static void add_tls(struct module *module, const struct task *task, uint64_t start,
                    region_list *blocks, region_list *variables)
{
    const Elf64_Phdr *segment = object_segment(&module_open(module)->elf, PT_TLS);
    if (!start || !segment)
        return;
    struct region block = plain(start, start + segment->p_memsz, NULL, KIND_DATA,
                                module_is_split(module) ? module->runtime->shared_owner
                                                        : module->part_owners.items[0]);
    block.role = ROLE_TLS;
    block.module = module;
    block.tls_block = start;
    block.thread = task->id;
    list_add(blocks, block);
    const struct definition *previous = NULL;
    list_each (symbol, module_symbols(module)) {
        /* Thread-local symbols hold offsets, which sort before every address. */
        if (symbol->start >= segment->p_memsz)
            break;
        if (symbol->type != STT_TLS || symbol->end > segment->p_memsz ||
            (previous && previous->start == symbol->start))
            continue;
        block.start = start + symbol->start;
        block.end = start + symbol->end;
        block.name = symbol->name;
        list_add(variables, block);
        previous = symbol;
    }
}

static void paint_thread_storage(struct layout *layout)
{
    struct runtime *runtime = &layout->runtime;
    const struct target *target = runtime->target;
    uint64_t number_at = runtime_field(
        runtime, libc_variable(runtime, "_thread_db_link_map_l_tls_modid"), DESCRIBED_OFFSET);
    uint64_t offset_at = runtime_field(
        runtime, libc_variable(runtime, "_thread_db_link_map_l_tls_offset"), DESCRIBED_OFFSET);
    uint64_t record_bytes = runtime_field(
        runtime, libc_variable(runtime, "_thread_db_sizeof_pthread"), (struct debug_field){0, 4});
    region_list blocks = {0}, variables = {0};
    list_each (task, &target->tasks)
        list_add(&blocks, plain(task->cpu.thread_pointer, task->cpu.thread_pointer + record_bytes,
                                "a thread's control block", KIND_DATA, LIBC_OWNER));
    list_each (module, &runtime->modules) {
        uint64_t map = runtime_field(runtime, module->record, runtime->debug.object_link_map);
        uint64_t number = blocks_read_word(layout->blocks, map + number_at);
        int64_t offset = (int64_t)blocks_read_word(layout->blocks, map + offset_at);
        list_each (task, &target->tasks)
            if (number)
                add_tls(module, task, tls_block(layout->blocks, task, number, offset), &blocks,
                        &variables);
    }
    regions_paint(&layout->regions, &blocks);
    regions_paint(&layout->regions, &variables);
}

void layout_read(struct layout *layout, int entering)
{
    layout->blocks = blocks_open(&layout->runtime);
    stacks_read(&layout->stacks, &layout->runtime, entering);
    paint_mappings(layout);
    paint_modules_and_runtime(layout);
    hide_loader(layout);
    regions_paint(&layout->regions, &layout->stacks.unused);
    paint_thread_storage(layout);
    regions_paint(&layout->regions, &layout->stacks.frames);
    paint_arguments(layout);
}

struct region *layout_region_at(struct layout *layout, uint64_t address)
{
    struct region *region = range_at(&layout->regions, address);
    if (region && region->role == ROLE_MODULE) {
        const region_list *own = module_regions(region->module);
        return range_at(own, address);
    }
    return region && region->role != ROLE_NOWHERE ? region : NULL;
}
