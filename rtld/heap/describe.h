/* Tells tools where the heap's records are. A change in their meaning must be made here too. */
#ifndef HEAP_DESCRIBE_H
#define HEAP_DESCRIBE_H

#include "formats/debug.h"

void heap_describe(struct debug_heap *heap);

/* Each of these files fills in what it keeps to itself. */
void colors_describe(struct debug_heap *heap);
void arenas_describe(struct debug_heap *heap);

#endif
