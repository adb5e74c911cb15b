#include "rtld/core/lock.h"

#include <linux/futex.h>

#include "rtld/core/rights.h"

enum {
    FREE,
    HELD,
    CONTENDED
};

static uint32_t runtime_state, keys_state;
static uint64_t keys_turns; /* Odd while the keys' lock is held. */

void lock_take(uint32_t *state, int spins)
{
    for (; spins > 0; spins--, arch_relax())
        if (__atomic_load_n(state, __ATOMIC_RELAXED) == FREE &&
            __sync_bool_compare_and_swap(state, FREE, HELD))
            return;
    while (__atomic_exchange_n(state, CONTENDED, __ATOMIC_ACQUIRE) != FREE)
        sys(futex, state, FUTEX_WAIT_PRIVATE, CONTENDED, NULL);
}

void lock_release(uint32_t *state)
{
    if (__atomic_exchange_n(state, FREE, __ATOMIC_RELEASE) == CONTENDED)
        sys(futex, state, FUTEX_WAKE_PRIVATE, 1);
}

uint64_t runtime_lock(void)
{
    uint64_t mask = sys_mask_signals(SIG_SETMASK, ~0ULL);
    lock_take(&runtime_state, 1);
    return mask;
}

void runtime_unlock(uint64_t mask)
{
    lock_release(&runtime_state);
    sys_mask_signals(SIG_SETMASK, mask);
}

uint64_t keys_lock(void)
{
    if (!keys_are_on)
        return 0;
    uint64_t mask = sys_mask_signals(SIG_SETMASK, ~0ULL);
    lock_take(&keys_state, 1);
    __atomic_add_fetch(&keys_turns, 1, __ATOMIC_SEQ_CST);
    return mask;
}

void keys_unlock(uint64_t mask)
{
    if (!keys_are_on)
        return;
    __atomic_store_n(&keys_turns, keys_turns + 1, __ATOMIC_RELEASE);
    lock_release(&keys_state);
    sys_mask_signals(SIG_SETMASK, mask);
}

uint64_t keys_begin_reading(void)
{
    return __atomic_load_n(&keys_turns, __ATOMIC_ACQUIRE) & ~1ULL;
}

bool keys_read_whole(uint64_t start)
{
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return __atomic_load_n(&keys_turns, __ATOMIC_RELAXED) == start;
}
