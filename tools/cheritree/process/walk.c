#include "tools/cheritree/process/walk.h"

#include "base/sys.h"
#include "base/text.h"
#include "policy/files/memory.h"
#include "tools/cheritree/large.h"
#include "tools/cheritree/progress.h"
#include "tools/cheritree/report/output.h"
#include "tools/lib/analysis/x86_64/decode.h"

#define CHUNK_BYTES (1UL << 20)
/* A block is fetched into the cache this many places before its turn. */
#define LOOKAHEAD 8

struct walker {
    struct snapshot *snapshot;
    struct layout *layout;
    const struct runtime *runtime;
    uint64_t guard, lowest;
    uint64_t *chunk;
    uint64_t missing_bytes;
};

/* `place` says how it was reached. */
static void add_pages(struct walker *walker, struct place place)
{
    const struct target *target = walker->runtime->target;
    uint64_t start = place.start, end = place.end;
    size_t first = walker->snapshot->places.count;
    for (const struct mapping *mapping = target_mapping_from(target, start);
         mapping != list_end(&target->mappings) && mapping->start < end; mapping++) {
        place.start = mapping->start > start ? mapping->start : start;
        place.end = mapping->end < end ? mapping->end : end;
        place.permissions = mapping->permissions;
        struct place *last =
            walker->snapshot->places.count > first ? list_end(&walker->snapshot->places) - 1 : NULL;
        if (last && last->end == place.start && last->permissions == place.permissions)
            last->end = place.end;
        else if (place.permissions)
            large_list_add(&walker->snapshot->places, place);
    }
}

static void reach_block(struct walker *walker, struct place place)
{
    struct blocks *blocks = walker->layout->blocks;
    struct block block;
    if (!blocks_reach(blocks, place.pointer, &block) || !block.size)
        return;
    place.start = block.start;
    place.end = block.start + block.size;
    place.owner = blocks_site(blocks, block.site)->owner;
    place.kind = KIND_HEAP;
    place.permissions = MAY_READ | MAY_WRITE;
    place.note |= IS_BLOCK;
    /* The program may have changed the rights of whole pages. */
    if (block.size >= PAGE_BYTES || blocks_is_paged(blocks, block.start))
        add_pages(walker, place);
    else
        large_list_add(&walker->snapshot->places, place);
}

static void reach_region(struct walker *walker, struct region *region, struct place place)
{
    if (region->is_reached)
        return;
    region->is_reached = true;
    place.start = region->start;
    place.end = region->end;
    place.owner = region->owner;
    place.kind = region->kind;
    add_pages(walker, place);
}

/* Another compartment's function is entered through its gate, as through a trampoline on CHERI. */
static bool is_trampoline(const struct region *region, uint64_t pointer)
{
    return region->role == ROLE_PLT ||
           (region->kind == KIND_CODE && module_gate_body(region->module, pointer));
}

static void follow(struct walker *walker, uint64_t word, uint64_t holder, uint32_t parent)
{
    const struct debug *debug = &walker->runtime->debug;
    struct place place = {.pointer = word, .holder = holder, .parent = parent};
    if (word - debug->seals.first_handle < debug->seals.handle_count)
        return;
    if (word >> ADDRESS_BITS) {
        place.pointer = demangled(word, walker->guard);
        place.note = WAS_MANGLED;
    }
    if (place.pointer < walker->lowest || place.pointer >> ADDRESS_BITS)
        return;
    if (heap_holds(walker->runtime, place.pointer)) {
        reach_block(walker, place);
        return;
    }
    struct region *region = layout_region_at(walker->layout, place.pointer);
    if (region && !region->is_reached && !is_trampoline(region, place.pointer))
        reach_region(walker, region, place);
}

static void follow_words(struct walker *walker, const uint64_t *words, uint64_t start, uint64_t end,
                         uint32_t parent)
{
    for (; start + WORD_BYTES <= end; start += WORD_BYTES, words++)
        if (*words >= walker->lowest)
            follow(walker, *words, start, parent);
}

static void scan_memory(struct walker *walker, uint64_t start, uint64_t end, uint32_t index)
{
    const struct target *target = walker->runtime->target;
    struct blocks *blocks = walker->layout->blocks;
    start = align_up(start, WORD_BYTES);
    /*
     * A thread's TLS may lie in a colored block. Read it as a block, since a core file may lack the
     * color's own address.
     */
    if (heap_holds(walker->runtime, start) && !blocks_is_paged(blocks, start)) {
        struct block block;
        if (blocks_find(blocks, start, &block) && end <= block.start + block.size)
            follow_words(walker, blocks_words(blocks, start), start, end, index);
        return;
    }
    while (start + WORD_BYTES <= end) {
        uint64_t next = align_down(start, CHUNK_BYTES) + CHUNK_BYTES;
        size_t size = (next < end ? next : end) - start;
        if (size < CHUNK_BYTES || !target_is_blank(target, start, size)) {
            walker->missing_bytes += target_read_some(target, start, walker->chunk, size);
            follow_words(walker, walker->chunk, start, start + size, index);
        }
        progress_note(index, walker->snapshot->places.count, size);
        start += size;
    }
}

/* Within a split object code names what it uses directly, where CHERI would give it a pointer. */
static void scan_code(struct walker *walker, const struct region *region, uint32_t index)
{
    struct module *module = region->module;
    struct instruction instruction;
    for (uint64_t at = region->start; at < region->end;) {
        if (!decode(&module->elf, (uint32_t)(at - module->start), &instruction)) {
            at++;
            continue;
        }
        uint64_t target = module->start + (uint64_t)instruction.target;
        const struct region *callee =
            instruction.is_direct ? range_at(&module->regions, target) : NULL;
        if (instruction.is_rip_relative ||
            (callee && callee->owner == walker->runtime->shared_owner))
            follow(walker, target, at, index);
        if (object_is_position_dependent(&module->elf) && !instruction.is_direct) {
            uint64_t constants[] = {(uint64_t)immediate_of(&instruction),
                                    (uint64_t)displacement_of(&instruction)};
            for (size_t i = 0; i < (instruction.is_rip_relative ? 1 : COUNT_OF(constants)); i++)
                if (constants[i] >= module->start && constants[i] < module->end)
                    follow(walker, constants[i], at, index);
        }
        at = module->start + instruction.end;
    }
}

struct region *region_of(struct layout *layout, const struct place *place)
{
    /*
     * A stack that the program supplied may cover a variable. The variable is still a root, so the
     * object's own regions come first.
     */
    struct module *module = runtime_module_at(&layout->runtime, place->start);
    if (module && place->kind != KIND_STACK && module->regions.count)
        return range_at(&module->regions, place->start);
    return range_at(&layout->regions, place->start);
}

static void scan_region(struct walker *walker, const struct place *place, uint32_t index)
{
    const struct region *region = region_of(walker->layout, place);
    bool is_own = region->owner == walker->snapshot->from;
    if (region->kind == KIND_CODE && module_is_split(region->module) &&
        (is_own || region->owner == walker->runtime->shared_owner))
        scan_code(walker, region, index);
    if (!region->holds_pointers || !(place->permissions & MAY_READ))
        return;
    /* Saved registers are the caller's. No pointer to a local would cover them on CHERI. */
    const struct frame *frame = region->role == ROLE_FRAME && !is_own ? region->frame : NULL;
    if (frame && frame->top) {
        scan_memory(walker, place->start, frame->top - frame->saved_bytes, index);
        scan_memory(walker, frame->top, place->end, index);
    } else {
        scan_memory(walker, place->start, place->end, index);
    }
}

static void scan(struct walker *walker, uint32_t index)
{
    struct place place = walker->snapshot->places.items[index];
    struct blocks *blocks = walker->layout->blocks;
    if (index + LOOKAHEAD < walker->snapshot->places.count) {
        const struct place *later = &walker->snapshot->places.items[index + LOOKAHEAD];
        if ((later->note & IS_BLOCK) && !blocks_is_paged(blocks, later->start))
            __builtin_prefetch(blocks_words(blocks, later->start));
    }
    if (!(place.note & IS_BLOCK)) {
        scan_region(walker, &place, index);
    } else if (blocks_is_paged(blocks, place.start)) {
        if (walker->runtime->target->core && !blocks_has_canary(blocks, place.start))
            walker->missing_bytes += place.end - place.start;
        scan_memory(walker, place.start, place.end, index);
    } else {
        follow_words(walker, blocks_words(blocks, place.start), place.start, place.end, index);
        progress_note(index, walker->snapshot->places.count, place.end - place.start);
    }
}

static void add_roots(struct walker *walker)
{
    const struct place root = {.parent = FROM_NOTHING};
    uint16_t from = walker->snapshot->from;
    list_each (module, &walker->runtime->modules)
        if (module_has_owner(module, from) && module != walker->layout->loader)
            list_each (region, module_regions(module))
                if (region->owner == from)
                    reach_region(walker, region, root);
    list_each (region, &walker->layout->regions) {
        if (region->role == ROLE_TLS ? module_has_owner(region->module, from)
                                     : region->role == ROLE_FRAME && region->owner == from)
            reach_region(walker, region, root);
    }
}

static void follow_registers(struct walker *walker)
{
    const struct stacks *stacks = &walker->layout->stacks;
    for (size_t i = 0; i < stacks->activations.count; i++) {
        const struct activation *activation = &stacks->activations.items[i];
        for (size_t k = 0; k < CPU_WORDS && activation->owner == walker->snapshot->from; k++)
            if (cpu_knows(&activation->cpu, cpu_order[k]))
                follow(walker, activation->cpu.values[cpu_order[k]], i * CPU_WORDS + cpu_order[k],
                       FROM_REGISTER);
    }
}

void walk(struct snapshot *snapshot, struct layout *layout)
{
    const struct target *target = layout->runtime.target;
    struct walker walker = {snapshot, layout, &layout->runtime,
                            .lowest = target->mappings.items->start,
                            .chunk = allocate_zeroed(CHUNK_BYTES)};
    target_read_some(target,
                     target->tasks.items->cpu.thread_pointer + THREAD_POINTER_GUARD * WORD_BYTES,
                     &walker.guard, sizeof walker.guard);
    add_roots(&walker);
    follow_registers(&walker);
    for (uint32_t i = 0; i < snapshot->places.count; i++)
        scan(&walker, i);
    progress_end();
    free(walker.chunk);
    if (target->core && walker.missing_bytes)
        list_add(&snapshot->caveats,
                 policy_format("%s of what it reaches is not in the core file; unless the program "
                               "never touched that, pointers in it were missed",
                               size_text(walker.missing_bytes).text));
}
