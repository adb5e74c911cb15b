/* Stops the other threads with SET_ID_SIGNAL, in a way that the program does not notice. */
#ifndef HEAP_WORLD_H
#define HEAP_WORLD_H

#include "rtld/heap/heap.h"
#include "rtld/heap/lock.h"

/*
 * The caller holds the heap's lock. Returns false if a thread has not stopped within a second.
 * world_resume must follow either way.
 */
bool world_stop(void);
void world_resume(void);

/* Sees each signal that is not a fault. */
enum signal_fate world_on_signal(struct heap_thread *self, int number, siginfo_t *info,
                                 ucontext_t *interrupted);

/* In nanoseconds. */
uint64_t world_clock(void);

#endif
