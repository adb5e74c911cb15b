#include "rtld/core/rights.h"
#include "rtld/heap/space.h"

#define DENSEST_SLOT_BYTES 1024
#define COMMIT_BYTES (256 * 1024UL)

static size_t slot_size_of(size_t index)
{
    if (index >= SLAB_POOL_COUNT)
        return PAGE_BYTES << (index - SLAB_POOL_COUNT);
    size_t size = index < 16 ? (index + 1) * BLOCK_ALIGNMENT : (index % 8 + 9) << (index / 8 + 3);
    /* Few buffers then begin with a page (paged.c says why). With keys, chunks would grow. */
    bool is_staggered = size > PAGE_BYTES && (size & (size - 1)) && !keys_are_on;
    return is_staggered ? size + CACHE_LINE_BYTES : size;
}

/* A page of open records is for one region, which must not need a vast chunk to fill it. */
static uint8_t record_shift_of(size_t index)
{
    uint8_t shift = 0;
    while (record_pages && index < OPEN_POOL_COUNT &&
           slot_size_of(index) >> shift > DENSEST_SLOT_BYTES)
        shift++;
    return index >= SLAB_POOL_COUNT ? 1 : shift;
}

void pools_start(void)
{
    for (size_t i = 0; i < POOL_COUNT; i++) {
        bool is_paged = i >= SLAB_POOL_COUNT;
        uintptr_t origin = space_start + (i + 1) * ZONE_BYTES + pool_origin_in_zone(i, keys_are_on);
        pools[i] = (struct pool){.origin = origin,
                                 .slot_size = slot_size_of(i),
                                 .reciprocal = UINT64_MAX / slot_size_of(i) + 1,
                                 .first_record = (union record *)(origin - PAGE_BYTES) - 1,
                                 .record_shift = record_shift_of(i),
                                 .is_paged = is_paged,
                                 .low = origin - PAGE_BYTES,
                                 .high = origin};
    }
}

static bool map(struct pool *pool, uintptr_t low, uintptr_t high)
{
    long error = low < high ? set_aside_map(low, high - low, MAP_PRIVATE | MAP_NORESERVE) : 0;
    pool->is_blocked = error == -EEXIST;
    return !error;
}

static bool commit(struct pool *pool, size_t count)
{
    size_t most = (align_up(pool->origin, ZONE_BYTES) - pool->origin) / pool->slot_size;
    count = least(count + COMMIT_BYTES / pool->slot_size, least(most, UINT32_MAX));
    uintptr_t low = least(pool->low, align_down((uintptr_t)pool_record(pool, count), PAGE_BYTES));
    uintptr_t high = align_up(pool_address(pool, pool_is_vacated(pool) ? 0 : count), PAGE_BYTES);
    if (count == pool->committed || !map(pool, low, pool->low))
        return false;
    pool->low = low;
    if (!map(pool, pool->high, high))
        return false;
    pool->high = high;
    pool->committed = (uint32_t)count;
    return true;
}

bool pool_grow(struct pool *pool, uint32_t count)
{
    size_t wanted = (size_t)pool->used + count;
    if (wanted > pool->committed && !commit(pool, wanted) && pool->used == pool->committed)
        return false;
    __atomic_store_n(&pool->used, wanted < pool->committed ? wanted : pool->committed,
                     __ATOMIC_RELEASE);
    return true;
}
