/*
 * Has the kernel note which pages are written, so that a sweep can read memory while the program
 * runs, and afterwards only what has changed. The program sees no fault, and its system calls write
 * as ever. All of this needs the heap's lock.
 */
#ifndef HEAP_WRITTEN_H
#define HEAP_WRITTEN_H

#include "machine.h"

/* Returns false if the kernel cannot, or may not be asked. */
bool written_start(void);
/* Stopping takes time for each page, so the second does it bit by bit, from `*at` on. */
void written_stop(void);
void written_stop_next(uintptr_t *at);
/* Before a system call of the program's that watching could make fail. This takes the lock. */
void written_make_way(const struct registers *call);
/* Whether it has started, and the program has not closed its descriptors. */
bool written_is_on(void);

/*
 * For a whole mapping of private, anonymous memory, with the other threads stopped. Its pages all
 * count as written until written_scan_next has read them. Returns false if it is not watched.
 */
bool written_watch(uintptr_t low, uintptr_t high);
/* Likewise. Reads a watched mapping's written pages, and returns false if it cannot tell them. */
bool written_scan(uintptr_t low, uintptr_t high);

/*
 * While other threads run. Reads the next few written pages from `*at` on, which then count as
 * unchanged. Returns false if there were none left.
 */
bool written_scan_next(uintptr_t *at);

#endif
