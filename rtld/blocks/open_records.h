/*
 * With confinement alone, the records of a compartment's small blocks are *open*: their page is in
 * the blocks' own region, so whoever can write and free all those blocks can write it too. That
 * lets the allocator run with its caller's rights (rtld/heap/in_caller.h).
 *
 * An open record may hold anything. Only the trusted table below says whose a slot is.
 */
#ifndef BLOCKS_OPEN_RECORDS_H
#define BLOCKS_OPEN_RECORDS_H

#include "rtld/blocks/block.h"

/* The first pools. */
#define OPEN_POOL_COUNT 64
#define LARGEST_OPEN_SLOT (16 * 1024UL)
#define RECORDS_PER_PAGE (PAGE_BYTES / sizeof(union record))

/* All zero unless the page is open. It never changes once the page's slots are in use. */
struct record_page {
    uint32_t region;
    uint32_t site; /* One of the region's, to stand in for a forged one. */
};

/* By a slot's page of records, and its pool. NULL if no record can be open. */
extern struct record_page (*record_pages)[OPEN_POOL_COUNT];

/* Mends whatever in an open record would lead out of its slot or its region. */
union record open_record_mended(union record seen, struct record_page page, size_t slot_size);

#endif
