/* The runtime's lock, for the list of threads and the signal actions. No crossing takes it. */
#ifndef CORE_LOCK_H
#define CORE_LOCK_H

#include <stdint.h>

/* Blocks every signal too, and returns the mask to pass to runtime_unlock. */
uint64_t runtime_lock(void);
void runtime_unlock(uint64_t mask);

/* Another lock of that kind, in a word that starts as 0. */
uint64_t lock_take(uint32_t *state);
void lock_release(uint32_t *state, uint64_t mask);

#endif
