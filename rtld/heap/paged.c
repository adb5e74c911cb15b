#include "rtld/heap/paged.h"

#include "rtld/core/memory.h"
#include "rtld/heap/lock.h"
#include "rtld/heap/report.h"
#include "rtld/heap/scan.h"
#include "rtld/heap/sweep.h"
#include "rtld/heap/tally.h"

/* From here on a mapping costs less than the page tables that guards would fill. */
#define VACATED_SLOT_BYTES (2UL << 20)
/* Freed addresses cost page tables or mappings, so this many call for a sweep. */
#define MOST_RETIRED_BYTES (2UL << 30)
#define UNCHECKED_BYTES (64UL << 20)

size_t paged_live_count, paged_live_bytes;
static size_t retired_bytes;

static struct pool *pool_for(size_t size, size_t alignment)
{
    size_t bits = 64 - (size_t)__builtin_clzl(size | (alignment - 1) | (PAGE_BYTES - 1));
    return &pools[SLAB_POOL_COUNT + bits - (size_t)__builtin_ctzl(PAGE_BYTES)];
}

static size_t memory_of(size_t size)
{
    return align_up(size + 1, PAGE_BYTES);
}

static bool is_vacated(const struct pool *pool)
{
    return !space_has_guards || pool->slot_size >= VACATED_SLOT_BYTES;
}

/* Our reservation escapes the kernel's check on overcommitting, on which programs rely. */
static bool kernel_would_grant(size_t size)
{
    if (size < UNCHECKED_BYTES)
        return true;
    void *trial = sys_map(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return trial && sys(munmap, trial, size) == 0;
}

static bool find_slot(struct pool *pool)
{
    while (pool->cursor < pool->used && pool_record(pool, pool->cursor)->all)
        pool->cursor++;
    return pool->cursor < pool->used || pool_grow(pool, 1);
}

void *paged_allocate(size_t size, size_t alignment, uint32_t site)
{
    if (!kernel_would_grant(size))
        return NULL;
    struct pool *pool = pool_for(size, alignment);
    uintptr_t start = 0;
    heap_lock();
    if (find_slot(pool) || (sweep() && find_slot(pool))) {
        union record *record = pool_record(pool, pool->cursor);
        record[-1].all = size;
        *record = record_of_live(0, site);
        start = pool_address(pool, pool->cursor++);
        region_take(site_region(site), start, pool->slot_size, PROT_READ | PROT_WRITE);
        paged_live_count++;
        paged_live_bytes += memory_of(size);
        tally_allocation(memory_of(size));
    }
    heap_unlock();
    return start ? canary_set_fresh(start, size, pool->slot_size) : NULL;
}

static void retract(const struct block *block)
{
    if (is_vacated(block->pool) ? space_vacate(block->start, block->capacity)
                                : space_retract(block->start, block->capacity))
        return;
    report_shortage("the kernel allows no more mappings");
    if (sys(madvise, block->start, block->capacity, MADV_DONTNEED) != 0)
        arch_zero(block->start, memory_of(block->size));
}

bool paged_free(const struct block *block, uint32_t site)
{
    heap_lock();
    bool is_live = block->record->all == block->seen.all;
    if (is_live) {
        *block->record = record_of_freed(block->seen, site);
        retract(block);
        paged_live_count--;
        paged_live_bytes -= memory_of(block->size);
        tally_free(memory_of(block->size));
        retired_bytes +=
            block->capacity < VACATED_SLOT_BYTES ? block->capacity : VACATED_SLOT_BYTES;
        if (retired_bytes >= MOST_RETIRED_BYTES) {
            retired_bytes = 0;
            sweep();
        }
    }
    heap_unlock();
    return is_live;
}

bool paged_resize(const struct block *block, size_t size, uint32_t site)
{
    if (pool_for(size, 1) != block->pool || (size > block->size && !kernel_would_grant(size)))
        return false;
    heap_lock();
    bool is_live = block->record->all == block->seen.all;
    if (is_live) {
        block->record[-1].all = size;
        *block->record = record_of_live(0, site);
        paged_live_bytes += memory_of(size) - memory_of(block->size);
        tally_resize(memory_of(block->size), memory_of(size));
    }
    heap_unlock();
    return is_live;
}

void paged_scan(void)
{
    for (struct pool *pool = pools + SLAB_POOL_COUNT; pool < pools + POOL_COUNT; pool++) {
        for (size_t slot = 0; slot < pool->used; slot++) {
            struct block block = pool_block(pool, slot);
            if (block.seen.state == BLOCK_LIVE)
                scan_touched(block.start, block.start + memory_of(block.size));
        }
    }
}

static void release_run(struct pool *pool, size_t first, size_t end)
{
    uintptr_t start = pool_address(pool, first);
    size_t size = (end - first) * pool->slot_size;
    /* No earlier owner may write what the next is to find zeroed. */
    regions_forget(start, size);
    memory_trust(start, size, PROT_READ | PROT_WRITE);
    /* The program may have left the pages with other rights. */
    if (!space_commit(start, size) || (!is_vacated(pool) && !space_restore(start, size)))
        return;
    for (size_t slot = first; slot < end; slot++)
        pool_record(pool, slot)->all = 0;
}

void paged_release(void)
{
    retired_bytes = 0;
    for (struct pool *pool = pools + SLAB_POOL_COUNT; pool < pools + POOL_COUNT; pool++) {
        for (size_t slot = 0; slot < pool->used; slot++) {
            size_t first = slot;
            while (slot < pool->used && pool_record(pool, slot)->state == BLOCK_FREED)
                slot++;
            if (slot > first)
                release_run(pool, first, slot);
            if (slot < pool->used && pool_record(pool, slot)->state == BLOCK_PINNED)
                pool_record(pool, slot)->state = BLOCK_FREED;
        }
        pool->cursor = 0;
    }
}
