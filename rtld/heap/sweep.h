/*
 * A sweep lets the freed blocks that nothing points into be used again. It condemns the blocks that
 * are freed, reads all memory and registers, spares those that are pointed to, and releases the
 * rest. In a large heap it does so in short steps, which threads take as they allocate and free.
 * All of this needs the heap's lock.
 */
#ifndef HEAP_SWEEP_H
#define HEAP_SWEEP_H

#include <stdbool.h>
#include <stddef.h>

/* About how many bytes a sweep reads. One is worth starting if it wins back some part of that. */
size_t sweep_cost(void);

bool sweep_is_under_way(void);
/* Does nothing if one is under way. */
void sweep_start(void);
/* For each so many bytes that are allocated or freed. Starts one if the quarantine is full. */
void sweep_keep_pace(size_t bytes);
/* A whole one, at once. Returns false, having released nothing, if it could not see everything. */
bool sweep_now(void);

#endif
