/* Under protection keys, a slab pool is cut into chunks of whole pages, each for one region. */
#ifndef HEAP_CHUNKS_H
#define HEAP_CHUNKS_H

#include "rtld/blocks/pool.h"
#include "rtld/heap/lock.h"

void chunks_start(void);

/* Before the first block of a region. It may be repeated. */
void chunks_add_region(uint32_t region);

/*
 * Under `confined` or `private` with no --heap, a compartment's freed block is unused at once. Its
 * slot stays in the region, so a stale pointer reaches nothing that its holder could not already.
 * The C runtime's small blocks hold function pointers, and still wait for a sweep. Its larger ones
 * are buffers, as of streams and iconv.
 */
static inline bool chunks_need_no_sweep(uint32_t region, const struct pool *pool)
{
    return session->heap == HEAP_OF_LIBC &&
           (region_is_owned(region) || (region == REGION_RUNTIME && pool->slot_size > PAGE_BYTES));
}

/* For each region, its row of hints (hints.h), from 1; or 0 if its records are closed. */
extern uint8_t chunks_hint_rows[MOST_REGIONS];

static inline bool chunks_are_open(uint32_t region)
{
    return chunks_hint_rows[region];
}

/*
 * A first chunk costs several system calls and page tables. So a region's first few blocks of each
 * size go to the pool whose slots are the next power of two.
 */
size_t chunks_choose_pool(uint32_t region, size_t pool_index);

/* The slots that a thread tries next. All threads share those of a region that came late. */
union slot_range *chunks_range(struct heap_thread *thread, uint32_t region, size_t pool_index);

/*
 * Returns the next unused slots of the site's region in the pool, at most `count`; none if there is
 * no memory. This and the next need the heap's lock.
 */
union slot_range chunks_take(uint32_t site, struct pool *pool, uint32_t count);
/* After a sweep. */
void chunks_rewind(void);

#endif
