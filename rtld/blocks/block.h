/*
 * The protected heap (rtld/heap/) keeps a block in one of three ways, and its address tells which:
 *
 *     colored  (colors.h)  on a virtual page of its own, over memory that it shares with others
 *     paged    (paged.h)   on private pages of its own
 *     slab     (slabs.h)   among others of its size
 *
 * Freeing either of the first two retracts the pages, so that any use faults. A slab's block is
 * only zeroed. No address is used again until a sweep (sweep.h) has found no pointer to it.
 */
#ifndef BLOCKS_BLOCK_H
#define BLOCKS_BLOCK_H

#include "heap_machine.h"

#define BLOCK_ALIGNMENT 16
#define SITE_BITS 20
#define EXTENT_BITS 22
#define STATE_BITS 2

enum block_state {
    BLOCK_UNUSED,
    BLOCK_LIVE,
    BLOCK_FREED,
    BLOCK_CONDEMNED, /* Freed before a sweep began, which has found no pointer to it so far. */
};

/* All that is known of a block. It lies out of line. An unused one may still tell of the last. */
union record {
    uint64_t all;
    struct {
        uint64_t state : STATE_BITS;
        uint64_t extent
            : EXTENT_BITS; /* The size, in a form that depends on how the block is kept. */
        uint64_t allocated : SITE_BITS, freed : SITE_BITS;
    };
};

struct block {
    uintptr_t start;
    size_t size;     /* As asked for. */
    size_t capacity; /* At least one byte more. */
    union record *record;
    union record seen; /* What the record held. */
    struct pool *pool; /* NULL if it is colored. */
};

/* By shifts: a compiler builds bit fields in memory, which stalls the next load of the word. */
static inline union record record_of_live(size_t extent, uint32_t site)
{
    return (union record){BLOCK_LIVE | (extent | (uint64_t)site << EXTENT_BITS) << STATE_BITS};
}

static inline union record record_of_freed(union record record, enum block_state state,
                                           uint32_t site)
{
    uint64_t kept = record.all << SITE_BITS >> (SITE_BITS + STATE_BITS) << STATE_BITS;
    return (union record){state | kept | (uint64_t)site << (64 - SITE_BITS)};
}

/* Up to a word of these follows each block. None is zero or 0xff, or can occur in UTF-8. */
#define CANARY 0xf6fbc1f8fdf5c0f9UL

typedef uint64_t __attribute__((aligned(1), may_alias)) loose_word;

/* The word that holds the canary, and how many of its low bits are still the block's. */
static inline loose_word *canary_word(uintptr_t start, size_t size, size_t capacity,
                                      unsigned *own_bits)
{
    size_t last = capacity - sizeof(uint64_t), at = size < last ? size : last;
    *own_bits = (unsigned)(size - at) * 8;
    return (loose_word *)(start + at);
}

/* For a block that is all zeros. */
static inline void *canary_set_fresh(uintptr_t start, size_t size, size_t capacity)
{
    unsigned own_bits;
    loose_word *word = canary_word(start, size, capacity, &own_bits);
    *word = CANARY << own_bits;
    return (void *)start;
}

static inline void canary_set(uintptr_t start, size_t size, size_t capacity)
{
    unsigned own_bits;
    loose_word *word = canary_word(start, size, capacity, &own_bits);
    *word = (*word & ~(~0UL << own_bits)) | CANARY << own_bits;
}

static inline bool canary_is_whole(const struct block *block)
{
    unsigned own_bits;
    const loose_word *word = canary_word(block->start, block->size, block->capacity, &own_bits);
    return (*word ^ CANARY << own_bits) >> own_bits == 0;
}

/* The bytes that the program or the canary may have made other than zero. */
static inline size_t block_used_bytes(size_t size, size_t capacity)
{
    return size + sizeof(uint64_t) < capacity ? size + sizeof(uint64_t) : capacity;
}

/* What lies between the two sizes becomes zero, whichever is the larger. */
static inline void canary_move(uintptr_t start, size_t from, size_t to, size_t capacity)
{
    uintptr_t low = start + (from < to ? from : to);
    uintptr_t high = start + block_used_bytes(from, capacity);
    for (; low < high && low % BLOCK_ALIGNMENT; low++)
        *(volatile char *)low = 0;
    if (low < high)
        arch_zero(low, high - low);
    canary_set(start, to, capacity);
}

/* As much of a block as fits in a new one of `size` bytes. */
static inline void block_copy(char *to, const struct block *block, size_t size)
{
    size_t kept = size < block->size ? size : block->size;
    size_t whole = align_down(kept, BLOCK_ALIGNMENT);
    arch_copy((uintptr_t)to, block->start, whole);
    for (size_t i = whole; i < kept; i++)
        to[i] = ((const volatile char *)block->start)[i];
}

#endif
