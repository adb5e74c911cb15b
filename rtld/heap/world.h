/* Stops the other threads, in a way that the program does not notice. */
#ifndef HEAP_WORLD_H
#define HEAP_WORLD_H

#include "rtld/heap/lock.h"

/* glibc's SIGSETXID. It keeps programs from blocking, awaiting or handling this one. */
#define STOP_SIGNAL 33

/*
 * The caller holds the heap's lock. Returns false if a thread has not stopped within a second.
 * world_resume must follow either way.
 */
bool world_stop(void);
void world_resume(void);

/* Sees each signal that is not a fault. Returns true if the program is not to see it now. */
bool world_on_signal(struct heap_thread *self, int number, siginfo_t *info,
                     ucontext_t *interrupted);

/* In nanoseconds. */
uint64_t world_clock(void);

#endif
