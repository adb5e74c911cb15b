#include "rtld/heap/lock.h"

#include "rtld/core/lock.h"

/* About as long as a holder needs to retract a page. */
#define SPINS 100

static uint32_t state, turnstile;
bool heap_lock_is_fair;

void heap_lock(void)
{
    thread_self()->heap->defers_signals = true;
    bool is_fair = __atomic_load_n(&heap_lock_is_fair, __ATOMIC_RELAXED);
    if (is_fair)
        lock_take(&turnstile, 0);
    lock_take(&state, SPINS);
    if (is_fair)
        lock_release(&turnstile);
}

void heap_lock_forget_waiters(void)
{
    turnstile = 0;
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
