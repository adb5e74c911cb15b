#include "rtld/heap/colors.h"

#include "rtld/core/shortage.h"
#include "rtld/heap/lock.h"
#include "rtld/heap/paged.h"
#include "rtld/heap/report.h"
#include "rtld/heap/sweep.h"
#include "rtld/heap/tally.h"

/* A window with fewer usable colors is not worth its system calls. */
#define FEWEST_USABLE_COLORS 16
/* A block's own mapping, the retracted pages on either side, and the gap to the next window. */
#define MAPPINGS_PER_BLOCK 4
/* Windows take at most one of these parts of RLIMIT_AS, and leave the rest to the program. */
#define SHARES_OF_A_LIMIT 2
#define FAULT_AROUND_PAGES 16

struct window {
    struct arena *arena; /* NULL while nothing is mapped, which retracts every color at once. */
    uint16_t live, freed;
    bool is_current;
    bool is_open; /* Its unused colors have never been retracted. */
};

/* Where a band of sizes takes its colors from. */
struct supply {
    struct window *window;
    size_t next, ready_end; /* Pages of the window. */
    size_t next_window;     /* No earlier one is looked at before the next sweep. */
};

static struct window windows[MOST_WINDOWS];
static struct supply (*supplies)[BAND_COUNT]; /* By region. Without keys, all is region 0. */
static struct growing_table supply_table, record_table;
static uint32_t last_region;
static size_t color_count, most_live;
static size_t live_count, freed_count, mapped_windows;
static size_t spared_count; /* The freed colors that the last sweep found pointers to. */
size_t colors_newly_freed;

void colors_start(size_t count)
{
    color_count = count;
    supplies = table_grow(&supply_table, sizeof *supplies);
    color_records = table_grow(&record_table, sizeof *color_records);
    if (!supplies || !color_records)
        refuse("--heap: %s", shortage_cause());
    most_live = space_has_guards ? SIZE_MAX : shortage_mapping_limit() / MAPPINGS_PER_BLOCK;
}

bool colors_have_mappings_left(void)
{
    if (live_count + paged_live_count < most_live)
        return true;
    report_shortage("this kernel has no guard regions, and live blocks have used up the mappings "
                    "that vm.max_map_count allows");
    return false;
}

static size_t first_color(const struct window *window)
{
    return (size_t)(window - windows) * ARENA_PAGES;
}

static uintptr_t address_in(const struct window *window, size_t page)
{
    return space_start + (first_color(window) + page) * PAGE_BYTES;
}

static bool is_usable(const struct window *window, const struct arena *arena, size_t page)
{
    return !color_record(first_color(window) + page)->all && arena_has_room(arena, page);
}

static void vacate_if_dead(struct window *window)
{
    if (!window->live && !window->is_current && space_vacate(address_in(window, 0), ARENA_BYTES)) {
        window->arena = NULL;
        mapped_windows--;
    }
}

static void key_window(const struct window *window)
{
    region_take(arena_region(window->arena), address_in(window, 0), ARENA_BYTES,
                PROT_READ | PROT_WRITE);
}

/* Another thread may be using a freed color of this window, and must fault at every step. */
static long map_window(struct window *window, struct arena *arena)
{
    uintptr_t start = address_in(window, 0);
    window->is_open = space_has_guards && !window->freed;
    long error = arena_alias(arena, start, !window->is_open);
    if (error)
        return error;
    if (space_has_guards && !window->is_open &&
        !(space_retract(start, ARENA_BYTES) && space_open(start, ARENA_BYTES))) {
        space_vacate(start, ARENA_BYTES);
        return -ENOMEM;
    }
    window->arena = arena;
    mapped_windows++;
    key_window(window);
    return 0;
}

static bool is_worth_using(const struct window *window, const struct arena *arena)
{
    size_t usable = 0;
    for (size_t page = 0; page < ARENA_PAGES && usable < FEWEST_USABLE_COLORS; page++)
        usable += is_usable(window, arena, page);
    return usable == FEWEST_USABLE_COLORS;
}

static bool reach(const struct window *window)
{
    size_t first = first_color(window);
    if (first < colors_in_reach)
        return true;
    if (!table_grow(&record_table, (first + ARENA_PAGES) * sizeof *color_records))
        return false;
    __atomic_store_n(&colors_in_reach, first + ARENA_PAGES, __ATOMIC_RELEASE);
    return true;
}

static void leave_window(struct supply *supply)
{
    struct window *window = supply->window;
    supply->window = NULL;
    supply->next = supply->ready_end = 0;
    if (window) {
        window->is_current = false;
        vacate_if_dead(window);
    }
}

static bool enter_window(struct supply *supply, unsigned band)
{
    uint32_t region = (uint32_t)((size_t)(supply - *supplies) / BAND_COUNT);
    leave_window(supply);
    bool may_map = mapped_windows < space_limit / SHARES_OF_A_LIMIT / ARENA_BYTES;
    for (; supply->next_window < MOST_WINDOWS; supply->next_window++) {
        struct window *window = &windows[supply->next_window];
        if (window->live + window->freed > ARENA_PAGES - FEWEST_USABLE_COLORS ||
            !(window->arena || may_map))
            continue;
        struct arena *arena = window->arena ? window->arena : arena_with_room(band, region);
        if (!arena || !reach(window))
            return false;
        if (arena_band(arena) != band || arena_region(arena) != region ||
            !is_worth_using(window, arena))
            continue;
        long error = window->arena ? 0 : map_window(window, arena);
        if (error == -EEXIST)
            continue;
        if (error)
            return false;
        supply->next_window++;
        supply->window = window;
        window->is_current = true;
        return true;
    }
    return false;
}

/* Only this supply takes from its arena, so a page that has room now keeps it until its turn. */
static bool prepare_run(struct supply *supply, unsigned band)
{
    for (;;) {
        if ((!supply->window || supply->next == ARENA_PAGES) && !enter_window(supply, band))
            return false;
        const struct window *window = supply->window;
        size_t first = supply->next, end = first;
        while (end < ARENA_PAGES && is_usable(window, window->arena, end))
            end++;
        if (end == first) {
            supply->ready_end = ++supply->next;
            continue;
        }
        size_t size = (end - first) * PAGE_BYTES;
        if (!window->is_open && !space_restore(address_in(window, first), size))
            return false;
        supply->ready_end = end;
        return true;
    }
}

/* A sweep must stand to win back 1% of the colors, and a color for each page that it reads. */
static bool is_worth_a_sweep(void)
{
    return colors_newly_freed >= greatest(color_count / 100, sweep_cost() / PAGE_BYTES);
}

static bool have_run_out(void)
{
    return live_count + spared_count >= color_count;
}

/* Colors that are waiting for a sweep do not count, since there are more pages than colors. */
static bool has_color(struct supply *supply, unsigned band)
{
    sweep_keep_pace(PAGE_BYTES);
    if (live_count + freed_count + color_count / 100 > color_count && is_worth_a_sweep())
        sweep_start();
    if (have_run_out())
        return false;
    return supply->next < supply->ready_end || prepare_run(supply, band) ||
           (is_worth_a_sweep() && sweep_now() && prepare_run(supply, band));
}

void *colored_allocate(size_t size, uint32_t site)
{
    unsigned band = band_of(size);
    size_t capacity = band_capacity(band, size);
    uint32_t region = site_region(site);
    struct supply *supply = &supplies[region][band];
    heap_lock();
    if (region > last_region && table_grow(&supply_table, (region + 1) * sizeof *supplies))
        last_region = region;
    if (region > last_region || !has_color(supply, band)) {
        bool lacks_colors = have_run_out() || colors_in_reach == MOST_COLORS;
        heap_unlock();
        report_shortage(lacks_colors ? "the colors have run out" : NULL);
        return NULL;
    }
    struct window *window = supply->window;
    size_t page = supply->next++;
    /* Retracting a window's first color unmaps the rest of a huge page, so the next faults too. */
    bool may_fault = !window->is_open || page % FAULT_AROUND_PAGES < 2;
    uintptr_t start = address_in(window, page) + arena_take(window->arena, page, capacity);
    *color_record(first_color(window) + page) = record_of_live(colored_extent(start, size), site);
    window->live++;
    live_count++;
    heap_unlock();
    tally_allocation(capacity);
    /*
     * A read that faults maps the colors around it too, and for less than MADV_POPULATE_READ does.
     * Any other would only add a walk of the page tables to the first write's.
     */
    if (may_fault)
        (void)*(volatile const char *)start;
    __builtin_prefetch((const char *)start + PAGE_BYTES);
    /* The last owner may have written between its block's zeroing and retraction. */
    arch_zero(start, capacity);
    return canary_set_fresh(start, size, capacity);
}

bool colored_free(const struct block *block, uint32_t site)
{
    size_t color = (block->start - space_start) / PAGE_BYTES;
    struct window *window = &windows[color / ARENA_PAGES];
    heap_lock();
    bool is_live = block->record->all == block->seen.all;
    if (is_live) {
        /* The color is in the processor's TLB, and the arena's own mapping seldom is. */
        arch_zero(block->start, block->capacity);
        *block->record = record_of_freed(block->seen, BLOCK_FREED, site);
        if (!space_retract(align_down(block->start, PAGE_BYTES), PAGE_BYTES))
            refuse("--heap colored: the kernel will not retract the block at 0x%lx: %s",
                   block->start, shortage_cause());
        arena_give(window->arena, color % ARENA_PAGES, block->start % PAGE_BYTES, block->capacity);
        window->live--;
        window->freed++;
        live_count--;
        freed_count++;
        colors_newly_freed++;
        vacate_if_dead(window);
        tally_free(block->capacity);
    }
    heap_unlock();
    return is_live;
}

void colors_release(size_t first, size_t end)
{
    for (size_t color = first; color < end; color++) {
        if (color_record(color)->state != BLOCK_CONDEMNED)
            continue;
        color_record(color)->all = 0;
        windows[color / ARENA_PAGES].is_open = false;
        windows[color / ARENA_PAGES].freed--;
        freed_count--;
    }
}

void colors_end_sweep(void)
{
    spared_count = freed_count - least(freed_count, colors_newly_freed);
    for (size_t region = 0; supplies && region <= last_region; region++)
        for (size_t band = 0; band < BAND_COUNT; band++)
            supplies[region][band].next_window = 0;
}

/* Colors that a supply has made ready stay so. */
static bool must_be_closed(const struct window *window, size_t page)
{
    const struct supply *supply = &supplies[arena_region(window->arena)][arena_band(window->arena)];
    const union record *record = color_record(first_color(window) + page);
    if (record->all)
        return record->state != BLOCK_LIVE;
    return !window->is_open &&
           !(supply->window == window && page >= supply->next && page < supply->ready_end);
}

bool colors_map_again(void)
{
    for (struct window *window = windows; first_color(window) < colors_in_reach; window++) {
        if (window->arena && !arena_replace_alias(window->arena, address_in(window, 0)))
            return false;
        if (window->arena)
            key_window(window);
        for (size_t page = 0; window->arena && page < ARENA_PAGES; page++) {
            size_t first = page;
            while (page < ARENA_PAGES && must_be_closed(window, page))
                page++;
            if (page > first &&
                !space_retract(address_in(window, first), (page - first) * PAGE_BYTES))
                return false;
        }
    }
    return true;
}

void colors_describe(struct debug_heap *heap)
{
    heap->windows = (uintptr_t)windows;
    heap->window_bytes = sizeof *windows;
    heap->window_arena = (struct debug_field)DEBUG_FIELD(struct window, arena);
}
