/* Each thread's part of the heap, and the one lock over the rest. */
#ifndef HEAP_LOCK_H
#define HEAP_LOCK_H

#include "heap_machine.h"
#include "rtld/core/thread.h"
#include "rtld/heap/hints.h"
#include "rtld/heap/owners.h"
#include "rtld/heap/space.h"

/* A place in a system call. */
struct call_place {
    uintptr_t pc, sp;
};

#define THREAD_RANGE_ROWS 32

struct heap_thread {
    int tid; /* 0 for the state that vfork children share. */
    bool defers_signals;
    uint64_t deferred;

    /* These three and `ranges` belong to slabs.c. */
    size_t freed_bytes, reusable_bytes;
    struct heap_hints *hints; /* Only if records can be open. */

    struct heap_call request; /* This belongs to guarded.c. */

    /* These belong to world.c. */
    int timer;
    bool has_timer;
    uint32_t stop_state;
    bool is_finishing_call, takes_only_stop;
    struct cancellation cancellation;
    struct call_place last_interrupted, blocked_at;
    long blocked_in;

    /* Without keys, only the first row is used. Otherwise chunks.h says whose each is. */
    union slot_range ranges[THREAD_RANGE_ROWS][SLAB_POOL_COUNT];
};

/*
 * The program's signal handlers wait until the lock is let go, so that one which allocates, forks
 * or jumps away cannot hang the process.
 */
void heap_lock(void);
void heap_unlock(void);
/* Returns the signals that were waiting, and leaves them blocked. */
uint64_t heap_unlock_still_blocking(void);
/* In the child of a fork. */
void heap_lock_forget_waiters(void);
/* Set between a sweep's steps, or the thread that takes them could keep the others waiting. */
extern bool heap_lock_is_fair;

#endif
