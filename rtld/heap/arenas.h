/*
 * The memory behind colored blocks. An arena is shared memory, so that it can be mapped many times,
 * and serves one band of sizes. All of this needs the heap's lock.
 */
#ifndef HEAP_ARENAS_H
#define HEAP_ARENAS_H

#include "formats/debug.h"
#include "rtld/blocks/color.h"
#include "rtld/heap/space.h"

#define ARENA_PAGES 512
#define ARENA_BYTES (ARENA_PAGES * PAGE_BYTES)
#define BAND_COUNT 4

/* The upper half of the colors' zone. */
#define ARENAS_OFFSET (ZONE_BYTES / 2)

struct arena;

/* One in which at least half of the pages have room. NULL if there is no memory. */
struct arena *arena_with_room(unsigned band, uint32_t region);
unsigned arena_band(const struct arena *arena);
/* Blocks share their pages, so under protection keys an arena serves one region. */
uint32_t arena_region(const struct arena *arena);
/* Whether the band's largest block would fit into a page. */
bool arena_has_room(const struct arena *arena, size_t page);

/* Returns the offset in a page that has room. */
size_t arena_take(struct arena *arena, size_t page, size_t capacity);
void arena_give(struct arena *arena, size_t page, size_t offset, size_t capacity);

/*
 * Maps the arena once more. With `is_closed`, it is never for a moment accessible there. Fails as
 * set_aside_map does.
 */
long arena_alias(struct arena *arena, uintptr_t address, bool is_closed);
bool arena_replace_alias(const struct arena *arena, uintptr_t address);

/* In a pause. The kernel would note a write only for the color that it went through. */
void arenas_scan(void);

/* fork does not copy shared memory, so the parent does, and then one of the two keeps the copy. */
bool arenas_copy(void);
bool arenas_adopt_copy(void);
void arenas_drop_copy(void);

void arenas_describe(struct debug_heap *heap);

#endif
