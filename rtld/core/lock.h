/* The locks, which no crossing takes. They nest in the order heap, runtime, keys. */
#ifndef CORE_LOCK_H
#define CORE_LOCK_H

#include <stdbool.h>
#include <stdint.h>

/* For the list of threads and the signal actions. Blocks every signal, and returns the old mask. */
uint64_t runtime_lock(void);
void runtime_unlock(uint64_t mask);

/* Likewise for audiences, regions, ranges and the list of threads. Does nothing without keys. */
uint64_t keys_lock(void);
void keys_unlock(uint64_t mask);

/*
 * Reads without that lock, which costs two system calls. What was read is valid if keys_read_whole
 * says so. Until then it is only safe to follow: no table moves, and no audience is freed.
 */
uint64_t keys_begin_reading(void);
bool keys_read_whole(uint64_t start);

/* A bare lock, in a word that starts as 0. It tries `spins` times before it sleeps. */
void lock_take(uint32_t *state, int spins);
void lock_release(uint32_t *state);

#endif
