/* The records of colored blocks, one for each color (rtld/heap/colors.h). */
#ifndef BLOCKS_COLOR_H
#define BLOCKS_COLOR_H

#include "rtld/blocks/pool.h"

extern union record *color_records;
/* How many colors have records. */
extern size_t colors_in_reach;

/* Of a block below a page. A size need not be rounded first. */
static inline unsigned band_of(size_t size)
{
    return (size >= 128) + (size >= 1024) + (size >= 2048);
}

static inline size_t band_unit(unsigned band)
{
    return band ? 64 : 16;
}

static inline size_t band_capacity(unsigned band, size_t size)
{
    return align_up(size + 1, band_unit(band));
}

static inline union record *color_record(size_t color)
{
    return color_records + color;
}

static inline size_t colored_extent(uintptr_t start, size_t size)
{
    return start % PAGE_BYTES / BLOCK_ALIGNMENT * PAGE_BYTES + size;
}

static inline struct block colored_block(size_t color)
{
    union record *record = color_record(color);
    union record seen = {.all = __atomic_load_n(&record->all, __ATOMIC_RELAXED)};
    size_t size = seen.extent % PAGE_BYTES, offset = seen.extent / PAGE_BYTES * BLOCK_ALIGNMENT;
    uintptr_t start = space_start + color * PAGE_BYTES + offset;
    return (struct block){start, size, band_capacity(band_of(size), size), record, seen, NULL};
}

#endif
