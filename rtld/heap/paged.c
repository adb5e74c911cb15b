#include "rtld/heap/paged.h"

#include "rtld/core/memory.h"
#include "rtld/heap/lock.h"
#include "rtld/heap/report.h"
#include "rtld/heap/spares.h"
#include "rtld/heap/sweep.h"
#include "rtld/heap/tally.h"
#include "rtld/heap/thrown.h"

/*
 * Freed addresses cost page tables or mappings, so this many call for a sweep, or so many times
 * what that reads.
 */
#define MOST_RETIRED_BYTES (2UL << 30)
#define RETIRED_PER_BYTE_READ 8
#define RETIRED_SHARES_OF_A_LIMIT 16

size_t paged_live_count, paged_live_bytes, paged_retired_bytes;

static struct pool *pool_for(size_t size, size_t alignment)
{
    size_t bits = 64 - (size_t)__builtin_clzl(size | (alignment - 1) | (PAGE_BYTES - 1));
    return &pools[SLAB_POOL_COUNT + bits - (size_t)__builtin_ctzl(PAGE_BYTES)];
}

static size_t memory_of(size_t size)
{
    return align_up(size + 1, PAGE_BYTES);
}

/* How much of its slot is mapped for a block and its canary. */
static size_t mapped_bytes(const struct pool *pool, size_t size)
{
    return least(pool->slot_size, align_up(size + sizeof(uint64_t), VACATED_SLOT_BYTES));
}

/* Without MAP_NORESERVE, since programs rely on the kernel's check on overcommitting. */
static long map(uintptr_t start, size_t size)
{
    return set_aside_map(start, size, MAP_PRIVATE);
}

/* Leaves the cursor at a slot that is ready for a block. */
static bool find_slot(struct pool *pool, size_t size)
{
    for (;; pool->cursor++) {
        if (pool->cursor == pool->used && !pool_grow(pool, 1))
            return false;
        if (pool_record(pool, pool->cursor)->all)
            continue;
        long error = pool_is_vacated(pool)
                         ? map(pool_address(pool, pool->cursor), mapped_bytes(pool, size))
                         : 0;
        if (error != -EEXIST)
            return !error;
    }
}

static struct pool *find_pool(size_t size, size_t alignment)
{
    struct pool *pool = pool_for(size, alignment);
    while (!find_slot(pool, size))
        if (!pool->is_blocked || ++pool == pools + POOL_COUNT)
            return NULL;
    return pool;
}

static bool remap(uintptr_t start, size_t from, size_t to, uint32_t site)
{
    if (to <= from)
        return to == from || space_vacate(start + to, from - to);
    if (map(start + from, to - from) != 0)
        return false;
    region_take(site_region(site), start + from, to - from, PROT_READ | PROT_WRITE);
    return true;
}

/* The block then waits for a sweep. */
static void retire(const struct block *block)
{
    block->record->state = BLOCK_FREED;
    paged_retired_bytes += least(block->capacity, VACATED_SLOT_BYTES);
    size_t size = mapped_bytes(block->pool, block->size);
    uintptr_t start = align_down(block->start, PAGE_BYTES);
    if (pool_is_vacated(block->pool) ? space_vacate(start, size) : space_retract(start, size))
        return;
    report_shortage("the kernel allows no more mappings");
    if (sys(madvise, start, size, MADV_DONTNEED) != 0)
        arch_zero(block->start, block_used_bytes(block->size, block->capacity));
}

static void retire_spares(bool are_all)
{
    struct block spare;
    while (spares_take_excess(are_all, &spare))
        retire(&spare);
}

static bool find_block(size_t size, size_t alignment, uint32_t site, struct block *block)
{
    struct pool *pool = pool_for(size, alignment);
    if (spares_take(pool, site_region(site), block)) {
        if (remap(block->start, mapped_bytes(pool, block->size), mapped_bytes(pool, size), site))
            return true;
        retire(block);
    }
    if (!(pool = find_pool(size, alignment))) {
        retire_spares(true);
        if (!sweep_now() || !(pool = find_pool(size, alignment)))
            return false;
    }
    *block = pool_block(pool, pool->cursor++);
    region_take(site_region(site), block->start, mapped_bytes(pool, size), PROT_READ | PROT_WRITE);
    return true;
}

/*
 * Small blocks that all began with their pages would compete for a few sets of the processor's
 * cache, and some processors copy to them from the kernel's pages at a third of their speed.
 */
static size_t offset_for(const struct block *block, size_t size, size_t alignment)
{
    size_t lines = (memory_of(size) - size) / CACHE_LINE_BYTES;
    return size < LARGEST_SLAB_SLOT && alignment <= CACHE_LINE_BYTES && lines > 1
               ? (1 + pool_slot(block->pool, block->start) % (lines - 1)) * CACHE_LINE_BYTES
               : 0;
}

void *paged_allocate(size_t size, size_t alignment, uint32_t site)
{
    struct block block;
    heap_lock();
    sweep_keep_pace(size);
    bool is_found = find_block(size, alignment, site, &block);
    size_t offset = is_found ? offset_for(&block, size, alignment) : 0;
    if (is_found) {
        block.record[-1].all = size;
        *block.record = record_of_live(offset, site);
        paged_live_count++;
        paged_live_bytes += memory_of(size);
        tally_allocation(memory_of(size));
    }
    heap_unlock();
    return is_found ? canary_set_fresh(block.start + offset, size, block.capacity - offset) : NULL;
}

bool paged_free(const struct block *block, uint32_t site)
{
    heap_lock();
    bool is_live = block->record->all == block->seen.all;
    if (is_live && !thrown_keep(block, site)) {
        /* A spare's record is not zero, so its slot is not taken; nor does a sweep condemn it. */
        bool is_spare = spares_keep(block);
        *block->record = record_of_freed(block->seen, is_spare ? BLOCK_UNUSED : BLOCK_FREED, site);
        if (is_spare)
            retire_spares(false);
        else
            retire(block);
        paged_live_count--;
        paged_live_bytes -= memory_of(block->size);
        tally_free(memory_of(block->size));
        sweep_keep_pace(block->capacity);
        if (paged_retired_bytes >=
            least(greatest(MOST_RETIRED_BYTES, sweep_cost() * RETIRED_PER_BYTE_READ),
                  space_limit / RETIRED_SHARES_OF_A_LIMIT))
            sweep_start();
    }
    heap_unlock();
    return is_live;
}

bool paged_resize(struct block *block, size_t size, uint32_t site)
{
    size_t offset = block->seen.extent;
    if (pool_for(size + offset, 1) != block->pool || (offset && size >= LARGEST_SLAB_SLOT))
        return false;
    size_t mapped = mapped_bytes(block->pool, size);
    heap_lock();
    bool is_done = block->record->all == block->seen.all &&
                   remap(block->start, mapped_bytes(block->pool, block->size), mapped, site);
    if (is_done) {
        block->capacity = mapped - offset;
        block->record[-1].all = size;
        *block->record = record_of_live(offset, site);
        paged_live_bytes += memory_of(size) - memory_of(block->size);
        tally_resize(memory_of(block->size), memory_of(size));
    }
    heap_unlock();
    return is_done;
}

static bool reopen(uintptr_t start, size_t size)
{
    /* No earlier owner may write what the next is to find zeroed. */
    regions_forget(start, size);
    memory_trust(start, size);
    /* The program may have left the pages with other rights. */
    return space_open(start, size) && space_restore(start, size);
}

static void release_run(struct pool *pool, size_t first, size_t end)
{
    if (!pool_is_vacated(pool) &&
        !reopen(pool_address(pool, first), (end - first) * pool->slot_size))
        return;
    for (size_t slot = first; slot < end; slot++)
        pool_record(pool, slot)->all = 0;
}

void paged_release(struct pool *pool, size_t first, size_t end)
{
    for (size_t slot = first; slot < end; slot++) {
        size_t from = slot;
        while (slot < end && pool_record(pool, slot)->state == BLOCK_CONDEMNED)
            slot++;
        if (slot > from)
            release_run(pool, from, slot);
    }
    pool->cursor = (uint32_t)least(pool->cursor, first);
}
