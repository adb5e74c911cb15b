/* The pool of floating contexts (rtld/core/context.h). All of it is safe in a signal handler. */
#ifndef TRAMPOLINES_FLOATING_H
#define TRAMPOLINES_FLOATING_H

#include "rtld/core/thread.h"

struct context *floating_acquire(struct thread *thread);

/*
 * Must follow floating_acquire. `anchor` is a word on the foreign stack that stays untouched for as
 * long as the context is needed. If the coroutine is dropped or jumped out of instead, the word is
 * written over sooner or later, and the context is then reclaimed.
 */
void floating_anchor(struct context *context, uintptr_t *anchor);
void floating_release(struct thread *thread, struct context *context);

/* From 1; NULL past the last. Another thread may be using it. */
struct context *floating_numbered(uint32_t number);

/* The floating context in whose memory the address lies, or NULL. */
struct context *floating_at(uintptr_t address);

/* Hands a thread's spare context back to the pool. */
void floating_forget_thread(struct thread *thread);

/* Where the pool is, for tools. */
struct floating_pool {
    char *const *chunks;
    const uint32_t *count;
    size_t context_bytes;
};

struct floating_pool floating_pool(void);

#endif
