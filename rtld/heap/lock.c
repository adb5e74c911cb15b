#include "rtld/heap/lock.h"

#include "rtld/core/lock.h"

/* About as long as a holder needs to retract a page. */
#define SPINS 100

static uint32_t state;

void heap_lock(void)
{
    thread_self()->heap->defers_signals = true;
    lock_take(&state, SPINS);
}

uint64_t heap_unlock_still_blocking(void)
{
    struct heap_thread *self = thread_self()->heap;
    lock_release(&state);
    IN_ORDER();
    self->defers_signals = false;
    IN_ORDER();
    return self->deferred ? __atomic_exchange_n(&self->deferred, 0, __ATOMIC_RELAXED) : 0;
}

void heap_unlock(void)
{
    uint64_t deferred = heap_unlock_still_blocking();
    if (deferred)
        sys_mask_signals(SIG_UNBLOCK, deferred);
}
