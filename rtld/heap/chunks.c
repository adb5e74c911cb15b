#include "rtld/heap/chunks.h"

#include "rtld/core/shortage.h"

#define SMALLEST_CHUNK_BYTES (64 * 1024UL)

static struct chunk {
    uint32_t first_slot;
    uint32_t next; /* Of the same region and pool, or 0. */
} * chunks;
static struct growing_table chunk_table, holding_table;
static uint32_t last_chunk, sweeps;

static struct holding {
    union slot_range range;
    uint32_t first, current, cursor, sweeps;
} (*holdings)[SLAB_POOL_COUNT];

void chunks_add_region(uint32_t region)
{
    heap_lock();
    chunks = table_grow(&chunk_table, sizeof *chunks);
    void *grown = table_grow(&holding_table, (region + 1) * sizeof *holdings);
    if (!chunks || !grown)
        refuse("cannot give each compartment a heap: %s", shortage_cause());
    holdings = grown;
    heap_unlock();
}

union slot_range *chunks_range(uint32_t region, size_t pool_index)
{
    return &holdings[region][pool_index].range;
}

static uint32_t slots_per_chunk(const struct pool *pool)
{
    size_t count = 1;
    while (count * pool->slot_size % PAGE_BYTES || count * pool->slot_size < SMALLEST_CHUNK_BYTES)
        count *= 2;
    return (uint32_t)count;
}

static uint32_t add_chunk(uint32_t region, struct pool *pool)
{
    uint32_t first = pool->used, count = slots_per_chunk(pool);
    if (!table_grow(&chunk_table, (last_chunk + 2) * sizeof *chunks) || !pool_grow(pool, count) ||
        pool->used - first != count) {
        pool->used = first;
        return 0;
    }
    region_take(region, pool_address(pool, first), count * pool->slot_size, PROT_READ | PROT_WRITE);
    chunks[++last_chunk].first_slot = first;
    return last_chunk;
}

union slot_range chunks_take(uint32_t region, struct pool *pool, uint32_t count)
{
    struct holding *holding = &holdings[region][pool - pools];
    if (holding->sweeps != sweeps) {
        holding->sweeps = sweeps;
        holding->current = 0;
    }
    for (;;) {
        struct chunk *chunk = &chunks[holding->current];
        uint32_t end = holding->current ? chunk->first_slot + slots_per_chunk(pool) : 0;
        while (holding->cursor < end && pool_record(pool, holding->cursor)->state)
            holding->cursor++;
        if (holding->cursor < end) {
            uint32_t first = holding->cursor;
            holding->cursor = end - first < count ? end : first + count;
            return (union slot_range){{first, holding->cursor}};
        }
        uint32_t *link = holding->current ? &chunk->next : &holding->first;
        if (!*link && !(*link = add_chunk(region, pool)))
            return (union slot_range){0};
        holding->current = *link;
        holding->cursor = chunks[*link].first_slot;
    }
}

void chunks_rewind(void)
{
    sweeps++;
}
