/*
 * The heap's memory, as a buddy system: a block's alignment makes any bounds within it
 * representable. What is known of a block is kept outside it.
 */
#ifndef PURECAP_BLOCKS_H
#define PURECAP_BLOCKS_H

#include "formats/purecap/debug.h"
#include "formats/purecap/elf_file.h"

#define HEAP_ORDER 20
#define HEAP_BYTES ((uint64_t)HEAP_GRANULE << HEAP_ORDER)

void blocks_start(void);
/* The part of the heap that has ever been used. */
struct range blocks_used(void);

/* A live block of at least `size` bytes, or NULL. */
struct heap_block *block_take(uint64_t size);
void block_release(struct heap_block *block);

/* The one that holds `address`, or NULL outside the used part. */
struct heap_block *block_at(uint64_t address);
struct range block_range(const struct heap_block *block);

#endif
