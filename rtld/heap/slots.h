/* Takes and gives back a slab's slot with no lock. Open ones need only their region's rights. */
#ifndef HEAP_SLOTS_H
#define HEAP_SLOTS_H

#include "rtld/heap/chunks.h"

/* How much a thread frees between visits to shared state. */
#define FREED_BATCH_BYTES (32 * 1024UL)
#define FETCHED_BYTES 512

/* An unused slot whose memory the kernel may be taking back. Only a new range makes it usable. */
#define RETURNED_RECORD ((union record){.extent = 1})

/* A record changes hands in one step, so a thread may be stopped or interrupted anywhere. */
static inline bool swap_record(const struct thread *thread, union record *record, union record from,
                               union record to)
{
    return !thread->next && threads_first() == thread
               ? arch_swap_locally(&record->all, from.all, to.all)
               : __sync_bool_compare_and_swap(&record->all, from.all, to.all);
}

/* NULL unless the slot was unused. */
static inline __attribute__((always_inline)) void *
slot_claim(const struct thread *thread, const struct pool *pool, size_t slot, union record live)
{
    union record *record = pool_record(pool, slot);
    union record seen = {.all = __atomic_load_n(&record->all, __ATOMIC_RELAXED)};
    return seen.state == BLOCK_UNUSED && seen.all != RETURNED_RECORD.all &&
                   swap_record(thread, record, seen, live)
               ? canary_set_fresh(pool_address(pool, slot), live.extent, pool->slot_size)
               : NULL;
}

/* NULL once the range is used up. */
static inline __attribute__((always_inline)) void *slot_claim_in(const struct thread *thread,
                                                                 const struct pool *pool,
                                                                 union slot_range *range,
                                                                 union record live)
{
    void *block = NULL;
    union slot_range left = {.all = __atomic_load_n(&range->all, __ATOMIC_RELAXED)};
    while (!block && left.next < left.end)
        block = slot_claim(thread, pool, left.next++, live);
    __atomic_store_n(&range->all, left.all, __ATOMIC_RELAXED);
    /* The slots to come have lain in quarantine, and so have left the processor's cache. */
    for (size_t at = 0; at < least(pool->slot_size, FETCHED_BYTES); at += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)pool_address(pool, left.next + 1) + at, 1);
    return block;
}

/* Returns false if another thread has freed it meanwhile. */
static inline __attribute__((always_inline)) bool slot_release(const struct thread *thread,
                                                               const struct block *block,
                                                               uint32_t site,
                                                               enum block_state state)
{
    /* A freed block then keeps no other from being reused, and a late write to it shows. */
    arch_zero(block->start, block_used_bytes(block->size, block->capacity));
    return swap_record(thread, block->record, block->seen,
                       record_of_freed(block->seen, state, site));
}

/* 0 unless there is such a slot, and its record is open. */
static inline uint32_t open_slot_region(size_t pool_index, size_t slot)
{
    return slot < __atomic_load_n(&pools[pool_index].used, __ATOMIC_ACQUIRE)
               ? pool_record_page(&pools[pool_index], slot)->region
               : 0;
}

static inline struct slot_hints *open_slot_hints(const struct thread *thread, uint32_t region,
                                                 size_t pool_index)
{
    return &thread->heap->hints->rows[chunks_hint_rows[region] - 1][pool_index];
}

/* NULL once the hints are used up. Each is read once, since others may be changing it. */
static inline __attribute__((always_inline)) void *open_slot_allocate(const struct thread *thread,
                                                                      size_t index, size_t size,
                                                                      uint32_t site,
                                                                      uint32_t region)
{
    const struct pool *pool = &pools[index];
    volatile struct slot_hints *hints = open_slot_hints(thread, region, index);
    for (;;) {
        uint32_t newest = hints->recent_count - 1, slot;
        if (newest < MOST_RECENT_SLOTS) {
            slot = hints->recent[newest];
            hints->recent_count = newest;
        } else if ((slot = hints->range.next) < hints->range.end) {
            hints->range.next = slot + 1;
        } else {
            return NULL;
        }
        if (open_slot_region(index, slot) != region)
            return NULL;
        void *block = slot_claim(thread, pool, slot, record_of_live(size, site));
        if (block && newest < MOST_RECENT_SLOTS)
            thread->heap->hints->freed_bytes -= (long)pool->slot_size;
        if (block)
            return block;
    }
}

/* A slot for which the hints have no room is found again by its record. */
static inline void open_slot_note_freed(const struct thread *thread, const struct pool *pool,
                                        uint32_t slot, uint32_t region)
{
    volatile struct slot_hints *hints = open_slot_hints(thread, region, (size_t)(pool - pools));
    uint32_t count = hints->recent_count;
    if (count < MOST_RECENT_SLOTS) {
        hints->recent[count] = slot;
        hints->recent_count = count + 1;
    }
    thread->heap->hints->freed_bytes += (long)pool->slot_size;
}

#endif
