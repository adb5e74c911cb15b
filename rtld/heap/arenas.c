#include "rtld/heap/arenas.h"

#include "rtld/core/memory.h"
#include "rtld/heap/scan.h"

#define MOST_ARENAS 8192
#define UNITS_PER_WORD 64
#define MOST_WORDS 4
/* Copying an arena to a huge page pays after this many windows: each takes one fault, not 32. */
#define WINDOWS_FOR_HUGE_PAGE 16

/* From ARENAS_OFFSET on: each arena's own mapping, their copies, and a spare place. */
#define COPIES_OFFSET (MOST_ARENAS * ARENA_BYTES)
#define STAGE_OFFSET (2 * COPIES_OFFSET)

struct arena {
    uintptr_t memory;
    unsigned band;
    uint32_t region, roomy_pages, block_count, window_count;
    bool has_room[ARENA_PAGES];
    uint64_t taken[]; /* A bit for each unit of each page. No block spans two words. */
};
#define TABLE_BYTES                                                                                \
    align_up(sizeof(struct arena) + ARENA_PAGES * MOST_WORDS * sizeof(uint64_t), PAGE_BYTES)

static const unsigned most_units[BAND_COUNT] = {8, 16, 32, 64};
static struct growing_table table;
static size_t arena_count, copy_count;
static size_t latest[BAND_COUNT];

static uintptr_t place(size_t offset)
{
    return space_start + ARENAS_OFFSET + offset;
}

static struct arena *numbered(size_t number)
{
    return (struct arena *)(table.start + number * TABLE_BYTES);
}

static size_t words_per_page(const struct arena *arena)
{
    return arena->band ? 1 : MOST_WORDS;
}

static bool map_shared(uintptr_t address)
{
    bool is_mapped = set_aside_map(address, ARENA_BYTES, MAP_SHARED | MAP_NORESERVE) == 0;
    if (is_mapped)
        memory_hide(address, ARENA_BYTES);
    return is_mapped;
}

static struct arena *create(unsigned band, uint32_t region)
{
    uintptr_t memory = place(arena_count * ARENA_BYTES);
    if (arena_count == MOST_ARENAS || !table_grow(&table, (arena_count + 1) * TABLE_BYTES) ||
        !map_shared(memory))
        return NULL;
    struct arena *arena = numbered(arena_count);
    *arena = (struct arena){
        .memory = memory, .band = band, .region = region, .roomy_pages = ARENA_PAGES};
    for (size_t page = 0; page < ARENA_PAGES; page++)
        arena->has_room[page] = true;
    latest[band] = arena_count++;
    return arena;
}

struct arena *arena_with_room(unsigned band, uint32_t region)
{
    for (size_t step = 0; step < arena_count; step++) {
        size_t number = (latest[band] + step) % arena_count;
        struct arena *arena = numbered(number);
        if (arena->band == band && arena->region == region &&
            arena->roomy_pages >= ARENA_PAGES / 2) {
            latest[band] = number;
            return arena;
        }
    }
    return create(band, region);
}

unsigned arena_band(const struct arena *arena)
{
    return arena->band;
}

uint32_t arena_region(const struct arena *arena)
{
    return arena->region;
}

bool arena_has_room(const struct arena *arena, size_t page)
{
    return arena->has_room[page];
}

/* A bit for each unit at which `count` free ones start. */
static uint64_t free_runs(uint64_t taken, size_t count)
{
    uint64_t starts = ~taken;
    for (size_t length = 1; length < count;) {
        size_t step = length < count - length ? length : count - length;
        starts &= starts >> step;
        length += step;
    }
    return starts;
}

static void review_room(struct arena *arena, size_t page)
{
    const uint64_t *words = arena->taken + page * words_per_page(arena);
    bool has_room = false;
    for (size_t i = 0; i < words_per_page(arena) && !has_room; i++)
        has_room = free_runs(words[i], most_units[arena->band]);
    arena->roomy_pages += (uint32_t)has_room - (uint32_t)arena->has_room[page];
    arena->has_room[page] = has_room;
}

static uint64_t unit_bits(size_t first, size_t count)
{
    return ~0UL >> (UNITS_PER_WORD - count) << first;
}

size_t arena_take(struct arena *arena, size_t page, size_t capacity)
{
    size_t unit = band_unit(arena->band), count = capacity >> __builtin_ctzl(unit);
    uint64_t *words = arena->taken + page * words_per_page(arena);
    /* Blocks at one offset in their pages would all fall into one set of the processor's cache. */
    size_t word_mask = words_per_page(arena) - 1, word = page & word_mask;
    size_t preferred = page / MOST_WORDS * most_units[arena->band] % UNITS_PER_WORD;
    uint64_t starts;
    while (!(starts = free_runs(words[word], count)))
        word = (word + 1) & word_mask;
    size_t first =
        (size_t)__builtin_ctzl(starts >> preferred ? starts >> preferred << preferred : starts);
    words[word] |= unit_bits(first, count);
    arena->block_count++;
    review_room(arena, page);
    return (word * UNITS_PER_WORD + first) * unit;
}

void arena_give(struct arena *arena, size_t page, size_t offset, size_t capacity)
{
    int shift = __builtin_ctzl(band_unit(arena->band));
    size_t first = offset >> shift;
    arena->taken[page * words_per_page(arena) + first / UNITS_PER_WORD] &=
        ~unit_bits(first % UNITS_PER_WORD, capacity >> shift);
    review_room(arena, page);
    if (--arena->block_count == 0 && arena != numbered(latest[arena->band])) {
        sys(madvise, arena->memory, ARENA_BYTES, MADV_REMOVE);
        arena->window_count = 0;
    }
}

/* With an old size of 0, mremap leaves the old mapping in place. */
static bool map_again(uintptr_t from, uintptr_t to)
{
    return sys(mremap, from, 0, ARENA_BYTES, MREMAP_MAYMOVE | MREMAP_FIXED, to) >= 0;
}

/* mremap replaces whatever it finds, so the addresses are claimed first. */
static long map_in_gap(uintptr_t from, uintptr_t to)
{
    long result = sys(mmap, to, ARENA_BYTES, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1);
    if (result < 0 || map_again(from, to))
        return result < 0 ? result : 0;
    sys(munmap, to, ARENA_BYTES);
    return -ENOMEM;
}

long arena_alias(struct arena *arena, uintptr_t address, bool is_closed)
{
    /* Not by sys(), which would note a failure as a shortage. */
    if (++arena->window_count == WINDOWS_FOR_HUGE_PAGE && space_has_guards)
        SYS_MARKED(SYS_madvise, arena->memory, ARENA_BYTES, MADVISE_COLLAPSE, 0, 0, 0);
    if (!is_closed)
        return map_in_gap(arena->memory, address);
    uintptr_t stage = place(STAGE_OFFSET);
    long error = map_in_gap(arena->memory, stage);
    if (error)
        return -ENOMEM;
    error = sys(mprotect, stage, ARENA_BYTES, PROT_NONE);
    error = error ? error : map_in_gap(stage, address);
    sys(munmap, stage, ARENA_BYTES);
    return error;
}

bool arena_replace_alias(const struct arena *arena, uintptr_t address)
{
    return map_again(arena->memory, address);
}

static bool is_in_use(const struct arena *arena, size_t page)
{
    uint64_t taken = 0;
    for (size_t i = 0; i < words_per_page(arena); i++)
        taken |= arena->taken[page * words_per_page(arena) + i];
    return taken;
}

void arenas_scan(void)
{
    for (size_t number = 0; number < arena_count; number++) {
        const struct arena *arena = numbered(number);
        for (size_t page = 0; page < ARENA_PAGES; page++) {
            uintptr_t start = arena->memory + page * PAGE_BYTES;
            if (is_in_use(arena, page))
                scan_range(start, start + PAGE_BYTES);
        }
    }
}

bool arenas_copy(void)
{
    for (size_t number = 0; number < arena_count; number++) {
        const struct arena *arena = numbered(number);
        if (!map_shared(arena->memory + COPIES_OFFSET))
            return false;
        copy_count++;
        for (size_t page = 0; page < ARENA_PAGES; page++) {
            uintptr_t start = arena->memory + page * PAGE_BYTES;
            if (is_in_use(arena, page))
                arch_copy(start + COPIES_OFFSET, start, PAGE_BYTES);
        }
    }
    return true;
}

bool arenas_adopt_copy(void)
{
    for (size_t number = 0; number < arena_count; number++)
        if (!map_again(numbered(number)->memory + COPIES_OFFSET, numbered(number)->memory))
            return false;
    return true;
}

void arenas_drop_copy(void)
{
    if (copy_count)
        space_vacate(place(COPIES_OFFSET), copy_count * ARENA_BYTES);
    copy_count = 0;
}

void arenas_describe(struct debug_heap *heap)
{
    heap->arena_memory = (struct debug_field)DEBUG_FIELD(struct arena, memory);
}
