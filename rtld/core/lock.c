#include "rtld/core/lock.h"

#include <linux/futex.h>

#include "base/sys.h"

enum {
    FREE,
    HELD,
    CONTENDED
};

static uint32_t runtime_state;

uint64_t lock_take(uint32_t *state)
{
    uint64_t mask = sys_mask_signals(SIG_SETMASK, ~0ULL);
    if (!__sync_bool_compare_and_swap(state, FREE, HELD))
        while (__atomic_exchange_n(state, CONTENDED, __ATOMIC_ACQUIRE) != FREE)
            sys(futex, state, FUTEX_WAIT_PRIVATE, CONTENDED, NULL);
    return mask;
}

void lock_release(uint32_t *state, uint64_t mask)
{
    if (__atomic_exchange_n(state, FREE, __ATOMIC_RELEASE) == CONTENDED)
        sys(futex, state, FUTEX_WAKE_PRIVATE, 1);
    sys_mask_signals(SIG_SETMASK, mask);
}

uint64_t runtime_lock(void)
{
    return lock_take(&runtime_state);
}

void runtime_unlock(uint64_t mask)
{
    lock_release(&runtime_state, mask);
}
