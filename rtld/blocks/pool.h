/*
 * A pool is a zone of slots of one size, so a division finds the block behind any pointer. Slots
 * grow upwards from the zone's middle and their records downwards, with a dead page in between.
 */
#ifndef BLOCKS_POOL_H
#define BLOCKS_POOL_H

#include "rtld/blocks/open_records.h"
#include "rtld/core/set_aside.h"

/* The heap's addresses are cut into zones: one for colors, then one for each pool. */
#define SLAB_POOL_COUNT 88
#define PAGED_POOL_COUNT 26
#define POOL_COUNT (SLAB_POOL_COUNT + PAGED_POOL_COUNT)
#define SPACE_BYTES ((1 + POOL_COUNT) * ZONE_BYTES)
_Static_assert(SPACE_BYTES + ZONE_BYTES == SET_ASIDE_BYTES, "the tables' zone follows");

extern uintptr_t space_start;

#define LARGEST_SLAB_SLOT (128 * 1024UL)
#define LARGEST_SLOT (ZONE_BYTES / 2)

struct pool {
    uintptr_t origin;
    size_t slot_size;
    uint64_t reciprocal;
    union record *first_record;
    uint32_t used;        /* No later slot has ever been handed out. */
    uint32_t cursor;      /* No earlier slot is unused, unless a thread has been told of it. */
    uint32_t committed;   /* This many can be used without growing. */
    uint8_t record_shift; /* Records lie this far apart, as a power of two. */
    bool is_paged;   /* Its blocks have an offset for an extent, and their size in a second word. */
    bool is_blocked; /* It last failed to grow because a mapping of the program's is in the way. */
    uintptr_t low, high; /* What is mapped, apart from slots that are mapped one by one. */
} __attribute__((aligned(64)));

extern struct pool pools[POOL_COUNT];

/* Off a page table's boundary, so that a small pool's slots and records need only one. */
#define SLAB_ORIGIN_OFFSET (256 * 1024UL)
#define LARGEST_STAGGERED_SLOT (16UL << 20)

/*
 * No two are alike in their low bits. AMD's processors cannot keep two lines in their first cache
 * whose addresses agree in 28 of those, and all pools' first slots and records are busy.
 */
static inline size_t pool_origin_in_zone(size_t index, bool has_keys)
{
    /* Without keys, slabs may move to huge pages, and so are staggered by whole ones. */
    if (index < SLAB_POOL_COUNT)
        return ZONE_BYTES / 2 +
               (has_keys ? SLAB_ORIGIN_OFFSET + 3 * index * PAGE_BYTES : index * HUGE_PAGE_BYTES);
    size_t slot_size = PAGE_BYTES << (index - SLAB_POOL_COUNT);
    /* These count down, away from the slabs. */
    return ZONE_BYTES / 2 + (slot_size > LARGEST_STAGGERED_SLOT ? 0 : (1UL << 28) - 5 * slot_size);
}

/* Slots come in steps of 16 bytes, and then in eight steps for each doubling. */
static inline size_t slab_pool_index(size_t size)
{
    if (size < 256)
        return size / BLOCK_ALIGNMENT;
    size_t shift = 60 - (size_t)__builtin_clzl(size);
    return (shift - 4) * 8 + (size >> shift);
}

static inline union record *pool_record(const struct pool *pool, size_t slot)
{
    return pool->first_record - (slot << pool->record_shift);
}

/* For one of the first OPEN_POOL_COUNT pools. */
static inline struct record_page *pool_record_page(const struct pool *pool, size_t slot)
{
    return &record_pages[(slot << pool->record_shift) / RECORDS_PER_PAGE][pool - pools];
}

static inline uintptr_t pool_address(const struct pool *pool, size_t slot)
{
    return pool->origin + slot * pool->slot_size;
}

/* At least `used` for an address that lies in no slot. */
static inline size_t pool_slot(const struct pool *pool, uintptr_t address)
{
    return (size_t)((unsigned __int128)(address - pool->origin) * pool->reciprocal >> 64);
}

static inline struct block pool_block(struct pool *pool, size_t slot)
{
    union record *record = pool_record(pool, slot);
    union record seen = {.all = __atomic_load_n(&record->all, __ATOMIC_RELAXED)};
    if (record_pages && pool < pools + OPEN_POOL_COUNT)
        seen = open_record_mended(seen, *pool_record_page(pool, slot), pool->slot_size);
    size_t size = pool->is_paged ? record[-1].all : seen.extent;
    size_t offset = pool->is_paged ? seen.extent : 0;
    return (struct block){
        pool_address(pool, slot) + offset, size, pool->slot_size - offset, record, seen, pool};
}

#endif
