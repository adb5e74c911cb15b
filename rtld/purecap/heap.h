/*
 * malloc and free. With colors a freed block is used again at once, under another color. Without,
 * it waits in quarantine for a sweep.
 */
#ifndef PURECAP_HEAP_H
#define PURECAP_HEAP_H

#include "rtld/purecap/capability.h"

/* calloc, realloc and free. */
void heap_allocate(struct capability *arguments);
void heap_reallocate(struct capability *arguments);
void heap_free(struct capability *arguments);
void heap_describe(struct capability *arguments);

/* If `pointer` is known to be to a freed block, starts a report with `phrase` and returns true. */
bool heap_say_stale(const struct capability *pointer, const char *phrase);

#endif
