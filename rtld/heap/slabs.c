#include "rtld/heap/slabs.h"

#include "rtld/heap/report.h"
#include "rtld/heap/slots.h"
#include "rtld/heap/sweep.h"
#include "rtld/heap/tally.h"

/* How much a thread takes from a pool between visits to shared state. */
#define RANGE_BYTES (16 * 1024UL)
#define SMALLEST_RETURN_BYTES (32 * 1024UL)
#define MOST_HUGE_BYTES (2 * HUGE_PAGE_BYTES)

size_t slabs_held_bytes, slabs_freed_bytes;

static union slot_range take_from_pool(struct pool *pool, uint32_t count)
{
    while (pool->cursor < pool->used && pool_record(pool, pool->cursor)->state)
        pool->cursor++;
    if (pool->cursor == pool->used)
        pool_grow(pool, count);
    uint32_t first = pool->cursor;
    pool->cursor = pool->used - first < count ? pool->used : first + count;
    return (union slot_range){{first, pool->cursor}};
}

static union slot_range take_slots(struct pool *pool, uint32_t site)
{
    uint32_t count = (uint32_t)(RANGE_BYTES / pool->slot_size) + 1;
    return keys_are_on ? chunks_take(site, pool, count) : take_from_pool(pool, count);
}

/* A range is only a hint: after a sweep, two threads' may overlap. */
static bool take_range(struct pool *pool, union slot_range *range, uint32_t site)
{
    heap_lock();
    sweep_keep_pace(RANGE_BYTES);
    union slot_range taken = take_slots(pool, site);
    if (taken.next == taken.end && !pool->is_blocked &&
        (slabs_freed_bytes || sweep_is_under_way()) && sweep_now())
        taken = take_slots(pool, site);
    for (uint32_t slot = taken.next; slot < taken.end; slot++) {
        union record *record = pool_record(pool, slot);
        if (record->all == RETURNED_RECORD.all)
            record->all = 0;
        slabs_held_bytes += record->state ? 0 : pool->slot_size;
    }
    __atomic_store_n(&range->all, taken.all, __ATOMIC_RELAXED);
    heap_unlock();
    return taken.next < taken.end;
}

static inline union slot_range *range_for(const struct thread *thread, size_t index, uint32_t site)
{
    return keys_are_on ? chunks_range(thread->heap, site_region(site), index)
                       : &thread->heap->ranges[0][index];
}

/* NULL once the range is used up. */
static inline __attribute__((always_inline)) void *allocate_in_range(size_t index, size_t size,
                                                                     uint32_t site)
{
    const struct pool *pool = &pools[index];
    const struct thread *thread = thread_self();
    if (record_pages && index < OPEN_POOL_COUNT && chunks_are_open(site_region(site)))
        return open_slot_allocate(thread, index, size, site, site_region(site));
    void *block =
        slot_claim_in(thread, pool, range_for(thread, index, site), record_of_live(size, site));
    if (block)
        tally_allocation(pool->slot_size);
    return block;
}

/* A pool that is blocked passes its blocks on to the next whose slots are as well aligned. */
static __attribute__((noinline)) void *allocate_in_new_range(size_t index, size_t size,
                                                             uint32_t site)
{
    size_t alignment = least(pools[index].slot_size & -pools[index].slot_size, PAGE_BYTES);
    for (; index < SLAB_POOL_COUNT; index++) {
        if (pools[index].slot_size & (alignment - 1))
            continue;
        void *block = allocate_in_range(index, size, site);
        while (!block && take_range(&pools[index], range_for(thread_self(), index, site), site))
            block = allocate_in_range(index, size, site);
        if (block || !pools[index].is_blocked)
            return block;
    }
    return NULL;
}

void *slab_allocate(size_t size, size_t alignment, uint32_t site)
{
    size_t index = slab_pool_index(size);
    if (session->heap == HEAP_OF_LIBC)
        index = chunks_choose_pool(site_region(site), index);
    while (pools[index].slot_size & (alignment - 1))
        index++;
    void *block = allocate_in_range(index, size, site);
    return block ? block : allocate_in_new_range(index, size, site);
}

static __attribute__((noinline)) void count_freed(struct heap_thread *self)
{
    heap_lock();
    __atomic_add_fetch(&slabs_freed_bytes, self->freed_bytes, __ATOMIC_RELAXED);
    slabs_held_bytes -= least(slabs_held_bytes, self->reusable_bytes);
    self->freed_bytes = self->reusable_bytes = 0;
    sweep_keep_pace(FREED_BATCH_BYTES);
    heap_unlock();
}

bool slab_free(const struct block *block, uint32_t site)
{
    const struct thread *thread = thread_self();
    bool is_reusable =
        keys_are_on && chunks_need_no_sweep(site_region(block->seen.allocated), block->pool);
    if (!slot_release(thread, block, site, is_reusable ? BLOCK_UNUSED : BLOCK_FREED))
        return false;
    tally_free(is_reusable ? block->capacity : 0);
    struct heap_thread *self = thread->heap;
    *(is_reusable ? &self->reusable_bytes : &self->freed_bytes) += block->capacity;
    /* Anyone can change that count, which only says when to give memory back. */
    if (self->hints && self->hints->freed_bytes >= (long)FREED_BATCH_BYTES) {
        self->hints->freed_bytes -= (long)FREED_BATCH_BYTES;
        self->reusable_bytes += FREED_BATCH_BYTES;
    }
    if (self->freed_bytes + self->reusable_bytes >= FREED_BATCH_BYTES)
        count_freed(self);
    return true;
}

static void check_untouched(struct pool *pool, size_t slot)
{
    const uint64_t *words = (const uint64_t *)pool_address(pool, slot);
    size_t size = block_used_bytes(pool_record(pool, slot)->extent, pool->slot_size);
    uint64_t bits = 0;
    for (size_t i = 0; i * sizeof *words < size; i += 2) {
        __builtin_prefetch((const char *)(words + i) + PAGE_BYTES / 2);
        bits |= words[i] | words[i + 1];
    }
    if (bits) {
        struct block block = pool_block(pool, slot);
        report_late_write(&block);
    }
}

/*
 * Returns false if they are too few to be worth it. Another thread may have been told of these
 * slots, so each is taken first.
 */
static bool give_back(const struct pool *pool, size_t first, size_t end)
{
    if ((end - first) * pool->slot_size < SMALLEST_RETURN_BYTES)
        return false;
    bool has_memory = false;
    size_t slot = first;
    for (; slot < end; slot++) {
        union record *record = pool_record(pool, slot);
        union record seen = {.all = __atomic_load_n(&record->all, __ATOMIC_RELAXED)};
        if (seen.all == RETURNED_RECORD.all)
            continue;
        if (seen.state != BLOCK_UNUSED ||
            !swap_record(thread_self(), record, seen, RETURNED_RECORD))
            break;
        has_memory = true;
    }
    uintptr_t low = align_up(pool_address(pool, first), PAGE_BYTES);
    uintptr_t high = align_down(pool_address(pool, slot), PAGE_BYTES);
    if (has_memory && low < high)
        sys(madvise, low, high - low, MADV_DONTNEED);
    return true;
}

/* Quarantine walks through a pool's first slots again and again, which would flood the TLB. */
static void move_to_huge_pages(const struct pool *pool, size_t busy_slots)
{
    static bool has_failed;
    size_t size = align_down(least(busy_slots * pool->slot_size, MOST_HUGE_BYTES), HUGE_PAGE_BYTES);
    /* Not by sys(), which would note a failure as a shortage. */
    if (size && !keys_are_on && !has_failed)
        has_failed = SYS_MARKED(SYS_madvise, pool->origin, size, MADVISE_COLLAPSE, 0, 0, 0) != 0;
}

/* Memory goes back to the kernel once it has lain unused from one sweep to the next. */
void slabs_release(struct pool *pool, size_t first, size_t end)
{
    size_t idle_from = first, busy_end = end, held = 0, released = 0;
    for (size_t slot = first; slot < end; slot++) {
        union record *record = pool_record(pool, slot);
        union record seen = {.all = __atomic_load_n(&record->all, __ATOMIC_ACQUIRE)};
        if (seen.state == BLOCK_UNUSED)
            continue;
        if (slot > idle_from && give_back(pool, idle_from, slot))
            busy_end = least(busy_end, idle_from);
        idle_from = slot + 1;
        if (seen.state != BLOCK_LIVE)
            check_untouched(pool, slot);
        if (seen.state == BLOCK_CONDEMNED)
            __atomic_store_n(&record->all, 0, __ATOMIC_RELEASE);
        *(seen.state == BLOCK_CONDEMNED ? &released : &held) += pool->slot_size;
    }
    give_back(pool, idle_from, end);
    move_to_huge_pages(pool, first ? 0 : least(busy_end, idle_from));
    pool->cursor = (uint32_t)least(pool->cursor, first);
    slabs_held_bytes += held;
    tally_release(released);
}
