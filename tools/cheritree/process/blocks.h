/* The protected heap's live blocks. Their records and bytes are copied out in large pieces. */
#ifndef CHERITREE_BLOCKS_H
#define CHERITREE_BLOCKS_H

#include "tools/cheritree/process/runtime.h"

struct block {
    uint64_t start, size;
    uint32_t site;
    bool is_freed;
};

struct site {
    uint64_t return_address;
    uint16_t owner;
    bool is_known;
    char *label; /* Cached by explain.c. */
};

struct blocks;

struct blocks *blocks_open(const struct runtime *runtime);

static inline bool heap_holds(const struct runtime *runtime, uint64_t address)
{
    return address - runtime->debug.heap.start < runtime->debug.heap.size &&
           !(runtime->within_heap.count && range_at(&runtime->within_heap, address));
}

/* For an address in the heap: the live block that it points into or just past, if there is one. */
bool blocks_find(struct blocks *blocks, uint64_t address, struct block *block);
/* The same, but only the first time for each block. */
bool blocks_reach(struct blocks *blocks, uint64_t address, struct block *block);
/* The block, live or freed, whose slot holds the address. */
bool blocks_find_any(struct blocks *blocks, uint64_t address, struct block *block);
/* The first live block after the one given, which is all zeros to start with. */
bool blocks_next(struct blocks *blocks, struct block *block);
/* Whether the address lies in a freed block whose pages the heap has taken back. */
bool blocks_is_retracted(struct blocks *blocks, uint64_t address);
/* Whether the mapping holds colors, which only show again what an arena holds. */
bool blocks_is_alias(struct blocks *blocks, const struct mapping *mapping);
/* For a byte of an arena, the address at which the program sees it. Any other stays as it is. */
uint64_t blocks_address_in_color(struct blocks *blocks, uint64_t address);
/* Whether the block has pages of its own, and so is read like any other memory. */
bool blocks_is_paged(struct blocks *blocks, uint64_t start);
/* The copied words of a block that is not paged. */
const uint64_t *blocks_words(struct blocks *blocks, uint64_t start);
/*
 * The word at any address, or 0 if it cannot be read. A colored block is read through its arena,
 * since a core file may lack the color's own address.
 */
uint64_t blocks_read_word(struct blocks *blocks, uint64_t address);
/*
 * Whether a paged block's canary is there. In a core file, GDB writes zeros for a whole mapping
 * that holds a freed block.
 */
bool blocks_has_canary(struct blocks *blocks, uint64_t address);
struct site *blocks_site(struct blocks *blocks, uint32_t number);

#endif
