/*
 * Stops the other threads in a way that the program does not notice. One that is running is sent
 * SET_ID_SIGNAL. One that is in a system call is left there, and waits on its way out: a signal
 * would cut the call short.
 */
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

/*
 * Around a system call whose registers have been saved on the stack. In between the thread counts
 * as stopped, so a signal's handler must wake it too. world_wake returns whether it was resting; if
 * so, the handler ends with world_rest. Any other caller gives it room on the stack for the
 * vectors, which a system call keeps.
 */
void world_rest(struct vectors *room);
bool world_wake(void);

/* Sees each signal that is not a fault. */
enum signal_fate world_on_signal(struct heap_thread *self, int number, siginfo_t *info,
                                 ucontext_t *interrupted);

/* In nanoseconds. */
uint64_t world_clock(void);

#endif
