#include "rtld/heap/lock.h"

#include <linux/futex.h>

#include "libc-hooks/signals.h"

/* About as long as a holder needs to retract a page. */
#define SPINS 100

enum {
    FREE,
    HELD,
    CONTENDED
};

static uint32_t state;

void heap_lock(void)
{
    thread_self()->heap->defers_signals = true;
    for (int spin = 0; spin < SPINS; spin++) {
        if (__atomic_load_n(&state, __ATOMIC_RELAXED) == FREE &&
            __sync_bool_compare_and_swap(&state, FREE, HELD))
            return;
        arch_relax();
    }
    while (__atomic_exchange_n(&state, CONTENDED, __ATOMIC_ACQUIRE) != FREE)
        sys(futex, &state, FUTEX_WAIT_PRIVATE, CONTENDED, NULL);
}

static uint64_t release(void)
{
    struct heap_thread *self = thread_self()->heap;
    if (__atomic_exchange_n(&state, FREE, __ATOMIC_RELEASE) == CONTENDED)
        sys(futex, &state, FUTEX_WAKE_PRIVATE, 1);
    IN_ORDER();
    self->defers_signals = false;
    IN_ORDER();
    return self->deferred ? __atomic_exchange_n(&self->deferred, 0, __ATOMIC_RELAXED) : 0;
}

void heap_unlock(void)
{
    uint64_t deferred = release();
    if (deferred)
        sys_mask_signals(SIG_UNBLOCK, deferred);
}

uint64_t heap_unlock_in_child(void)
{
    return release();
}

void signal_postpone(int number, siginfo_t *info, ucontext_t *interrupted)
{
    sys_mask_signals(SIG_BLOCK, signal_bit(number));
    interrupted->uc_sigmask.__val[0] |= signal_bit(number);
    /* The kernel has already acted on SA_RESETHAND. */
    struct kernel_sigaction action = {0};
    sys(rt_sigaction, number, NULL, &action, sizeof action.mask);
    if (action.handler == (uintptr_t)SIG_DFL && (action.flags & SA_RESETHAND)) {
        action.handler = signal_entry();
        sys(rt_sigaction, number, &action, NULL, sizeof action.mask);
    }
    sys(rt_tgsigqueueinfo, sys_pid(), sys_tid(), number, info);
}
