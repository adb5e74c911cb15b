#include "rtld/heap/chunks.h"

#include "rtld/core/shortage.h"
#include "rtld/core/stats.h"

#define SMALLEST_CHUNK_BYTES (64 * 1024UL)
#define UNFILLED_CHUNKS 4
#define MOST_EARLY_BLOCKS 32
#define POOLS_PER_DOUBLING 8

static struct chunk {
    uint32_t first_slot;
    uint32_t next; /* Of the same region and pool, or 0. */
} * chunks;
static struct growing_table chunk_table, holder_table, record_page_table;
static uint32_t last_chunk, sweeps;

/* A region's chunks in one pool. */
struct holding {
    union slot_range range;
    uint32_t first, current, cursor, sweeps;
    uint32_t slot_count, found_count; /* In all; and unused, since the cursor was at the start. */
};

static struct holder {
    uint32_t rank; /* From 1, in the order of their first blocks. */
    uint8_t early_counts[SLAB_POOL_COUNT];
    struct holding holdings[SLAB_POOL_COUNT];
} * holders;

uint8_t chunks_hint_rows[MOST_REGIONS];

/* An audit and --stats must see each call. */
void chunks_start(void)
{
    if (session->heap == HEAP_OF_LIBC && !session->audit && !stats_are_on)
        record_pages = table_grow(&record_page_table, sizeof *record_pages);
}

void chunks_add_region(uint32_t region)
{
    static uint32_t last_rank, last_row;
    heap_lock();
    chunks = table_grow(&chunk_table, sizeof *chunks);
    void *grown = table_grow(&holder_table, (region + 1) * sizeof *holders);
    if (!chunks || !grown)
        refuse("cannot give each compartment a heap: %s", shortage_cause());
    holders = grown;
    if (!holders[region].rank) {
        holders[region].rank = ++last_rank;
        if (record_pages && region_is_owned(region) && last_row < HINT_ROWS)
            chunks_hint_rows[region] = (uint8_t)++last_row;
    }
    heap_unlock();
}

/* Threads may lose a count, which does no harm. */
size_t chunks_choose_pool(uint32_t region, size_t pool_index)
{
    uint8_t *count = &holders[region].early_counts[pool_index];
    if (*count >= MOST_EARLY_BLOCKS)
        return pool_index;
    ++*count;
    return pool_index | (POOLS_PER_DOUBLING - 1);
}

union slot_range *chunks_range(struct heap_thread *thread, uint32_t region, size_t pool_index)
{
    struct holder *holder = &holders[region];
    if (chunks_are_open(region) && pool_index < OPEN_POOL_COUNT)
        return &thread->hints->rows[chunks_hint_rows[region] - 1][pool_index].range;
    return holder->rank <= THREAD_RANGE_ROWS ? &thread->ranges[holder->rank - 1][pool_index]
                                             : &holder->holdings[pool_index].range;
}

static bool may_open_records(const struct pool *pool)
{
    return record_pages && pool < pools + OPEN_POOL_COUNT;
}

/* A page of open records tells of only one chunk. Those pages cost a chunk a second mapping. */
static uint32_t slots_per_chunk(const struct pool *pool)
{
    size_t count = may_open_records(pool) ? RECORDS_PER_PAGE >> pool->record_shift : 1;
    size_t smallest = (may_open_records(pool) ? 2 : 1) * SMALLEST_CHUNK_BYTES;
    while (count * pool->slot_size % PAGE_BYTES || count * pool->slot_size < smallest)
        count *= 2;
    return (uint32_t)count;
}

static void open_records(uint32_t site, const struct pool *pool, uint32_t first, uint32_t count)
{
    for (size_t slot = first; slot < (size_t)first + count;
         slot += RECORDS_PER_PAGE >> pool->record_shift)
        *pool_record_page(pool, slot) = (struct record_page){site_region(site), site};
    region_take(site_region(site), (uintptr_t)(pool_record(pool, first + count) + 1),
                count * sizeof(union record) << pool->record_shift, PROT_READ | PROT_WRITE);
}

static uint32_t add_chunk(uint32_t site, struct pool *pool)
{
    uint32_t before = pool->used, count = slots_per_chunk(pool), region = site_region(site);
    /* A gap, at which fread and its like stop if they overrun another's block. */
    bool has_gap = region_is_runtimes(region) && before &&
                   range_region_at(pool_address(pool, before) - 1) != region;
    uint32_t first = before + (has_gap ? count : 0);
    size_t pages = may_open_records(pool)
                       ? (((size_t)first + count) << pool->record_shift) / RECORDS_PER_PAGE
                       : 0;
    if (!table_grow(&chunk_table, (last_chunk + 2) * sizeof *chunks) ||
        (pages && !table_grow(&record_page_table, pages * sizeof *record_pages)) ||
        !pool_grow(pool, first - before + count) || pool->used != first + count) {
        pool->used = before;
        return 0;
    }
    region_take(region, pool_address(pool, first), count * pool->slot_size, PROT_READ | PROT_WRITE);
    if (pages && chunks_are_open(region))
        open_records(site, pool, first, count);
    chunks[++last_chunk].first_slot = first;
    return last_chunk;
}

/* Small blocks will touch each page, and one system call costs less than a fault for each. */
static void fill_if_growing(const struct holding *holding, const struct pool *pool,
                            const struct chunk *newest)
{
    size_t count = slots_per_chunk(pool);
    if (pool->slot_size > PAGE_BYTES / 4 || holding->slot_count <= UNFILLED_CHUNKS * count)
        return;
    uintptr_t records =
        align_down((uintptr_t)(pool_record(pool, newest->first_slot + count) + 1), PAGE_BYTES);
    sys(madvise, records, count * sizeof(union record), MADV_POPULATE_WRITE);
    sys(madvise, pool_address(pool, newest->first_slot), count * pool->slot_size,
        MADV_POPULATE_WRITE);
}

static union slot_range take_up_to(struct holding *holding, const struct pool *pool, uint32_t end)
{
    union slot_range range = {{holding->cursor, end}};
    for (; holding->cursor < end; holding->cursor++)
        holding->found_count += !pool_record(pool, holding->cursor)->state;
    return range;
}

union slot_range chunks_take(uint32_t site, struct pool *pool, uint32_t count)
{
    uint32_t region = site_region(site);
    struct holding *holding = &holders[region].holdings[pool - pools];
    if (holding->sweeps != sweeps) {
        holding->sweeps = sweeps;
        holding->current = 0;
    }
    for (;;) {
        struct chunk *chunk = &chunks[holding->current];
        uint32_t end = holding->current ? chunk->first_slot + slots_per_chunk(pool) : 0;
        while (holding->cursor < end && pool_record(pool, holding->cursor)->state)
            holding->cursor++;
        if (holding->cursor < end)
            return take_up_to(holding, pool, (uint32_t)least(end, (size_t)holding->cursor + count));
        uint32_t *link = holding->current ? &chunk->next : &holding->first;
        /* Growing until a quarter was found pays for looking at all the slots again. */
        if (!*link && chunks_need_no_sweep(region, pool) &&
            holding->found_count > holding->slot_count / 4) {
            holding->found_count = 0;
            link = &holding->first;
        } else if (!*link) {
            if (!(*link = add_chunk(site, pool)))
                return (union slot_range){0};
            holding->slot_count += slots_per_chunk(pool);
            fill_if_growing(holding, pool, &chunks[*link]);
        }
        holding->current = *link;
        holding->cursor = chunks[*link].first_slot;
    }
}

void chunks_rewind(void)
{
    sweeps++;
}
