#include "tools/cheritree/process/blocks.h"

#include "base/sys.h"
#include "base/text.h"
#include "tools/cheritree/large.h"

#define MOST_RECORD_SHIFT 4

/*
 * What is known of one region of the heap. The first region holds the colors, and each other a
 * pool.
 */
struct area {
    bool is_paged;
    uint64_t origin, slot_size, count;
    unsigned record_shift;
    const uint64_t *records; /* The first slot's. */
    uint64_t *reached;       /* A bit for each slot. */
    char *bytes;             /* A slab's. */
};

struct arena {
    uint64_t address;
    const char *bytes;
};

struct blocks {
    const struct runtime *runtime;
    struct debug_heap heap;
    struct area *areas;
    unsigned window_bits;
    const char **window_bytes;
    uint64_t *window_arenas;
    LIST(struct arena) arenas;
    struct site *sites;
};

static uint64_t bits_of(uint64_t record, uint64_t mask)
{
    return (record & mask) >> __builtin_ctzll(mask);
}

static void *copy_out(const struct blocks *blocks, uint64_t address, size_t size)
{
    void *copy = large_allocate(size);
    target_read(blocks->runtime->target, address, copy, size);
    return copy;
}

struct blocks *blocks_open(const struct runtime *runtime)
{
    struct blocks *blocks = allocate_zeroed(sizeof *blocks);
    const struct debug_heap *heap = &runtime->debug.heap;
    *blocks = (struct blocks){.runtime = runtime, .heap = *heap};
    if (!heap->size)
        return blocks;
    blocks->areas = allocate_zeroed((heap->size >> heap->zone_bits) * sizeof *blocks->areas);
    blocks->sites = allocate_zeroed((bits_of(~0ULL, heap->record_site) + 1) * sizeof(struct site));
    return blocks;
}

static void read_colors(struct blocks *blocks, struct area *area)
{
    const struct debug_heap *heap = &blocks->heap;
    blocks->window_bits = (unsigned)__builtin_ctzll(heap->window_colors * PAGE_BYTES);
    area->origin = heap->start;
    area->slot_size = PAGE_BYTES;
    area->count = target_word(blocks->runtime->target, heap->color_count);
    area->records = copy_out(blocks, heap->color_records, area->count * WORD_BYTES);
    blocks->window_bytes =
        allocate_zeroed((area->count / heap->window_colors + 1) * sizeof(char *));
}

static void read_pool(struct blocks *blocks, struct area *area)
{
    const struct runtime *runtime = blocks->runtime;
    const struct debug_heap *heap = &blocks->heap;
    uint64_t pool = heap->pools + (uint64_t)(area - blocks->areas - 1) * heap->pool_bytes;
    area->slot_size = PAGE_BYTES;
    area->count = runtime_field(runtime, pool, heap->pool_used);
    if (!area->count)
        return;
    area->origin = runtime_field(runtime, pool, heap->pool_origin);
    area->slot_size = runtime_field(runtime, pool, heap->pool_slot_size);
    area->is_paged = runtime_field(runtime, pool, heap->pool_is_paged);
    area->record_shift = (unsigned)runtime_field(runtime, pool, heap->pool_record_shift);
    if (!area->slot_size || area->record_shift < area->is_paged ||
        area->record_shift > MOST_RECORD_SHIFT)
        refuse("%s: the heap's records are damaged", runtime->target->name);
    size_t words = area->count << area->record_shift;
    uint64_t end = runtime_field(runtime, pool, heap->pool_first_record) + WORD_BYTES;
    area->records =
        (uint64_t *)copy_out(blocks, end - words * WORD_BYTES, words * WORD_BYTES) + words - 1;
}

static struct area *area_at(struct blocks *blocks, uint64_t address)
{
    struct area *area = &blocks->areas[(address - blocks->heap.start) >> blocks->heap.zone_bits];
    if (!area->reached) {
        (area == blocks->areas ? read_colors : read_pool)(blocks, area);
        area->reached = allocate_zeroed(align_up(area->count, 64) / 8);
    }
    return area;
}

/* At least the count if the address lies in no slot. */
static uint64_t slot_at(const struct blocks *blocks, const struct area *area, uint64_t address)
{
    uint64_t offset = address - area->origin;
    return area == blocks->areas ? offset / PAGE_BYTES : offset / area->slot_size;
}

/* Returns false if the slot is unused. */
static bool read_slot(const struct blocks *blocks, const struct area *area, uint64_t slot,
                      struct block *block)
{
    const struct debug_heap *heap = &blocks->heap;
    bool is_colored = area == blocks->areas;
    const uint64_t *record =
        is_colored ? area->records + slot : area->records - (slot << area->record_shift);
    uint64_t extent = area->is_paged ? record[-1] : bits_of(*record, heap->record_extent);
    uint64_t offset = is_colored       ? extent / PAGE_BYTES * heap->color_alignment
                      : area->is_paged ? bits_of(*record, heap->record_extent)
                                       : 0;
    uint64_t state = bits_of(*record, heap->record_state);
    *block = (struct block){
        area->origin + slot * area->slot_size + offset, is_colored ? extent % PAGE_BYTES : extent,
        (uint32_t)bits_of(*record, heap->record_site), state != heap->state_live};
    return state && block->size <= area->slot_size && offset <= area->slot_size - block->size;
}

static bool read_block(const struct blocks *blocks, const struct area *area, uint64_t address,
                       struct block *block)
{
    return read_slot(blocks, area, slot_at(blocks, area, address), block) && !block->is_freed &&
           address - block->start <= block->size;
}

bool blocks_find_any(struct blocks *blocks, uint64_t address, struct block *block)
{
    const struct area *area = area_at(blocks, address);
    uint64_t slot = slot_at(blocks, area, address);
    return slot < area->count && read_slot(blocks, area, slot, block);
}

bool blocks_next(struct blocks *blocks, struct block *block)
{
    const struct debug_heap *heap = &blocks->heap;
    uint64_t after = block->start;
    for (uint64_t zone = after ? (after - heap->start) >> heap->zone_bits : 0;
         zone < heap->size >> heap->zone_bits; zone++, after = 0) {
        const struct area *area = area_at(blocks, heap->start + (zone << heap->zone_bits));
        for (uint64_t slot = after ? slot_at(blocks, area, after) + 1 : 0; slot < area->count;
             slot++)
            if (read_slot(blocks, area, slot, block) && !block->is_freed)
                return true;
    }
    return false;
}

bool blocks_is_retracted(struct blocks *blocks, uint64_t address)
{
    struct block block;
    return heap_holds(blocks->runtime, address) && blocks_find_any(blocks, address, &block) &&
           block.is_freed &&
           (area_at(blocks, address) == blocks->areas || blocks_is_paged(blocks, address));
}

bool blocks_find(struct blocks *blocks, uint64_t address, struct block *block)
{
    struct area *area = area_at(blocks, address);
    return slot_at(blocks, area, address) < area->count && read_block(blocks, area, address, block);
}

bool blocks_is_paged(struct blocks *blocks, uint64_t start)
{
    return area_at(blocks, start)->is_paged;
}

static const char *arena_behind(struct blocks *blocks, uint64_t window)
{
    const struct debug_heap *heap = &blocks->heap;
    uint64_t record = runtime_field(blocks->runtime, heap->windows + window * heap->window_bytes,
                                    heap->window_arena);
    list_each (arena, &blocks->arenas)
        if (arena->address == record)
            return arena->bytes;
    uint64_t memory = runtime_field(blocks->runtime, record, heap->arena_memory);
    const char *bytes = copy_out(blocks, memory, heap->window_colors * PAGE_BYTES);
    list_add(&blocks->arenas, {record, bytes});
    return bytes;
}

static const char **window_bytes(const struct blocks *blocks, uint64_t address)
{
    return &blocks->window_bytes[(address - blocks->heap.start) >> blocks->window_bits];
}

bool blocks_is_alias(struct blocks *blocks, const struct mapping *mapping)
{
    const struct debug_heap *heap = &blocks->heap;
    return heap_holds(blocks->runtime, mapping->start) &&
           (mapping->start - heap->start) / PAGE_BYTES <
               align_up(area_at(blocks, heap->start)->count, heap->window_colors);
}

/* The address of the arena that each window shows, or 0. */
static const uint64_t *window_arenas(struct blocks *blocks, size_t count)
{
    const struct debug_heap *heap = &blocks->heap;
    if (blocks->window_arenas)
        return blocks->window_arenas;
    blocks->window_arenas = allocate_zeroed(count * sizeof *blocks->window_arenas);
    for (size_t window = 0; window < count; window++) {
        uint64_t record = runtime_field(
            blocks->runtime, heap->windows + window * heap->window_bytes, heap->window_arena);
        if (record)
            blocks->window_arenas[window] =
                runtime_field(blocks->runtime, record, heap->arena_memory);
    }
    return blocks->window_arenas;
}

/* Each live color of a page shows all of the page, so one that is another block's will do. */
uint64_t blocks_address_in_color(struct blocks *blocks, uint64_t address)
{
    const struct area *area = area_at(blocks, address);
    if (area != blocks->areas)
        return address;
    size_t count = align_up(area->count, blocks->heap.window_colors) / blocks->heap.window_colors;
    const uint64_t *arenas = window_arenas(blocks, count);
    uint64_t best = address;
    for (size_t window = 0; window < count; window++) {
        uint64_t offset = address - arenas[window];
        uint64_t alias = area->origin + (window << blocks->window_bits) + offset;
        struct block block;
        if (offset >> blocks->window_bits || !blocks_find_any(blocks, alias, &block) ||
            block.is_freed)
            continue;
        if (alias - block.start < block.size)
            return alias;
        best = alias;
    }
    return best;
}

const uint64_t *blocks_words(struct blocks *blocks, uint64_t start)
{
    struct area *area = area_at(blocks, start);
    uint64_t offset = start - area->origin;
    if (area == blocks->areas) {
        const char **bytes = window_bytes(blocks, start);
        if (!*bytes)
            *bytes = arena_behind(blocks, offset >> blocks->window_bits);
        return (const uint64_t *)(*bytes + offset % (1ULL << blocks->window_bits));
    }
    if (!area->bytes) {
        size_t size = area->count * area->slot_size;
        area->bytes = large_allocate(size);
        target_read_some(blocks->runtime->target, area->origin, area->bytes, size);
    }
    return (const uint64_t *)(area->bytes + offset);
}

bool blocks_reach(struct blocks *blocks, uint64_t address, struct block *block)
{
    struct area *area = area_at(blocks, address);
    uint64_t slot = slot_at(blocks, area, address), bit = 1ULL << slot % 64;
    if (slot >= area->count || (area->reached[slot / 64] & bit))
        return false;
    /*
     * Fetch the block's bytes while its record is read. On a linked list the two cache misses would
     * otherwise come one after the other.
     */
    if (area == blocks->areas && *window_bytes(blocks, address))
        __builtin_prefetch(blocks_words(blocks, address));
    if (!read_block(blocks, area, address, block))
        return false;
    area->reached[slot / 64] |= bit;
    return true;
}

uint64_t blocks_read_word(struct blocks *blocks, uint64_t address)
{
    uint64_t word = 0;
    struct block block;
    if (!heap_holds(blocks->runtime, address) || blocks_is_paged(blocks, address))
        target_read_some(blocks->runtime->target, address, &word, sizeof word);
    else if (address % WORD_BYTES == 0 && blocks_find(blocks, address, &block))
        word = *blocks_words(blocks, address);
    return word;
}

bool blocks_has_canary(struct blocks *blocks, uint64_t address)
{
    struct block block = {0};
    char canary;
    blocks_find(blocks, address, &block);
    target_read_some(blocks->runtime->target, block.start + block.size, &canary, sizeof canary);
    return canary;
}

struct site *blocks_site(struct blocks *blocks, uint32_t number)
{
    const struct debug_heap *heap = &blocks->heap;
    struct site *site = &blocks->sites[number];
    if (site->is_known)
        return site;
    uint64_t key =
        runtime_field(blocks->runtime, heap->sites + number * heap->site_bytes, heap->site_key);
    *site = (struct site){key & ((1ULL << heap->site_id_shift) - 1),
                          number ? runtime_owner(blocks->runtime, key >> heap->site_id_shift)
                                 : blocks->runtime->no_owner,
                          true, NULL};
    return site;
}
