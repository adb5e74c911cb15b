/*
 * A color is a virtual page, and its page-table entry says whether it is valid. A window is a run
 * of colors that maps an arena (arenas.h); many windows map the same one. A block takes the next
 * color and some free bytes of the page behind it. Freeing the block retracts the color, and the
 * bytes serve again at once under another.
 */
#ifndef HEAP_COLORS_H
#define HEAP_COLORS_H

#include "rtld/heap/arenas.h"

#define DEFAULT_COLOR_COUNT (1UL << 21)
/* More pages than colors: one is of no use while the memory behind it is full. */
#define MOST_WINDOWS 16384UL
#define MOST_COLORS (MOST_WINDOWS * ARENA_PAGES)

/* How many have been freed since a sweep last began. */
extern size_t colors_newly_freed;

void colors_start(size_t count);
/* Without guards, each block that can be retracted may cost mappings, and so there is a limit. */
bool colors_have_mappings_left(void);

/* `size` is below a page. NULL if no color is to be had. */
void *colored_allocate(size_t size, uint32_t site);
/* Returns false if another thread has freed it meanwhile. */
bool colored_free(const struct block *block, uint32_t site);

/* Lets the condemned colors among these be used again. */
void colors_release(size_t first, size_t end);
void colors_end_sweep(void);

/* In a child, once the arenas are its own. */
bool colors_map_again(void);

void colors_describe(struct debug_heap *heap);

#endif
