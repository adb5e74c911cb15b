#include "rtld/heap/world.h"

#include <linux/futex.h>
#include <time.h>

#include "rtld/core/lock.h"
#include "rtld/heap/interrupted.h"

#define SECOND_NS 1000000000UL
/* A thread that ends or starts tells nobody, so the list is looked at again this often. */
#define POLL_NS 200000
#define STOP_MARK 0x436c6f69

enum stop_state {
    RUNNING,
    ASKED,   /* A signal is on its way. */
    HELD,    /* In the handler or a system call, and may not leave. */
    RESTING, /* Likewise, but it may. Holding it takes no signal. */
};

static uint32_t arrivals;

uint64_t world_clock(void)
{
    struct timespec now = {0};
    sys(clock_gettime, CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND_NS + (uint64_t)now.tv_nsec;
}

static bool change(struct heap_thread *thread, enum stop_state from, enum stop_state to)
{
    return __sync_bool_compare_and_swap(&thread->stop_state, from, to);
}

/*
 * After a fork, a seccomp filter admits signals only for the parent's id. A timer names no process.
 * This returns once the signal is sent.
 */
static long ask_by_timer(struct heap_thread *thread)
{
    struct sigevent event = {.sigev_value.sival_int = STOP_MARK,
                             .sigev_signo = SET_ID_SIGNAL,
                             .sigev_notify = SIGEV_THREAD_ID,
                             ._sigev_un._tid = thread->tid};
    thread->has_timer =
        thread->has_timer || sys(timer_create, CLOCK_MONOTONIC, &event, &thread->timer) == 0;
    struct itimerspec left = {.it_value.tv_nsec = 1};
    long error = thread->has_timer ? sys(timer_settime, thread->timer, 0, &left, NULL) : -EAGAIN;
    while (!error && left.it_value.tv_nsec)
        error = sys(timer_gettime, thread->timer, &left);
    return error;
}

static void ask(struct heap_thread *thread)
{
    siginfo_t info = {.si_signo = SET_ID_SIGNAL, .si_code = SI_QUEUE};
    info.si_value.sival_int = STOP_MARK;
    interrupted_note_call(thread);
    long error = sys(rt_tgsigqueueinfo, sys_pid(), thread->tid, SET_ID_SIGNAL, &info);
    if (error == -EFILTERED ? ask_by_timer(thread) : error)
        change(thread, ASKED, RUNNING);
}

/* The runtime's lock is not kept meanwhile: a thread that waits for it takes no signal. */
static bool hold_all(void)
{
    const struct thread *self = thread_self();
    bool are_held = true;
    uint64_t mask = runtime_lock();
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        struct heap_thread *other = __atomic_load_n(&thread->heap, __ATOMIC_ACQUIRE);
        bool has_ended = !other && thread->is_first;
        if (thread == self || has_ended)
            continue;
        if (other && other->tid && !change(other, RESTING, HELD) && change(other, RUNNING, ASKED))
            ask(other);
        are_held &= other && __atomic_load_n(&other->stop_state, __ATOMIC_ACQUIRE) == HELD;
    }
    runtime_unlock(mask);
    return are_held;
}

bool world_stop(void)
{
    for (uint64_t deadline = world_clock() + SECOND_NS; world_clock() < deadline;) {
        uint32_t seen = __atomic_load_n(&arrivals, __ATOMIC_ACQUIRE);
        if (hold_all())
            return true;
        struct timespec patience = {.tv_nsec = POLL_NS};
        sys(futex, &arrivals, FUTEX_WAIT_PRIVATE, seen, &patience);
    }
    return false;
}

void world_resume(void)
{
    uint64_t mask = runtime_lock();
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        struct heap_thread *other = __atomic_load_n(&thread->heap, __ATOMIC_ACQUIRE);
        if (other && !change(other, ASKED, RUNNING) && change(other, HELD, RESTING))
            sys(futex, &other->stop_state, FUTEX_WAKE_PRIVATE, 1);
    }
    runtime_unlock(mask);
}

static void wait_to_run(struct heap_thread *self)
{
    while (__sync_val_compare_and_swap(&self->stop_state, RESTING, RUNNING) == HELD)
        sys(futex, &self->stop_state, FUTEX_WAIT_PRIVATE, HELD, NULL);
}

void world_rest(struct vectors *room)
{
    struct heap_thread *self = thread_self()->heap;
    if (!self->tid)
        return;
    if (room)
        arch_save_vectors(room);
    /*
     * The signal is sent under the lock, so it arrives as the lock is given up. A thread that
     * blocks it takes it too: left pending, it would cut short a call that unblocks or awaits it.
     */
    while (__sync_val_compare_and_swap(&self->stop_state, RUNNING, RESTING) == ASKED) {
        uint64_t mask = runtime_lock();
        self->takes_only_stop = mask & signal_bit(SET_ID_SIGNAL);
        runtime_unlock(~signal_bit(SET_ID_SIGNAL));
        sys_mask_signals(SIG_SETMASK, ~0ULL);
        self->takes_only_stop = false;
        sys_mask_signals(SIG_SETMASK, mask);
    }
}

bool world_wake(void)
{
    struct heap_thread *self = thread_self()->heap;
    if (!self || self->is_finishing_call ||
        __atomic_load_n(&self->stop_state, __ATOMIC_RELAXED) < HELD)
        return false;
    wait_to_run(self);
    return true;
}

static void stop_here(struct heap_thread *self, ucontext_t *interrupted)
{
    sys_mask_signals(SIG_SETMASK, ~0ULL);
    /* The sweep may have given up on this thread by now. */
    while (!change(self, ASKED, HELD) && !change(self, RUNNING, RESTING))
        ;
    __atomic_add_fetch(&arrivals, 1, __ATOMIC_RELEASE);
    sys(futex, &arrivals, FUTEX_WAKE_PRIVATE, 1);
    interrupted_finish_call(self, interrupted);
    wait_to_run(self);
}

enum signal_fate world_on_signal(struct heap_thread *self, int number, siginfo_t *info,
                                 ucontext_t *interrupted)
{
    bool is_stop = number == SET_ID_SIGNAL &&
                   (info->si_code == SI_QUEUE || info->si_code == SI_TIMER) &&
                   info->si_value.sival_int == STOP_MARK;
    if (self->is_finishing_call) {
        arch_cancel_call(&self->cancellation, interrupted);
        return is_stop ? SIGNAL_IS_DONE : SIGNAL_WAITS;
    }
    if (is_stop) {
        stop_here(self, interrupted);
        return SIGNAL_IS_DONE;
    }
    if (self->takes_only_stop)
        return SIGNAL_WAITS;
    /*
     * This signal has interrupted our stop handler. The program's handler for it might wait for the
     * heap's lock, and the thread would then never stop.
     */
    if (self->stop_state == ASKED && runtime_holds(*ucontext_pc(interrupted)) &&
        (interrupted->uc_sigmask.__val[0] & signal_bit(SET_ID_SIGNAL)))
        return SIGNAL_WAITS;
    interrupted_note_signal(self, interrupted);
    return SIGNAL_GOES_ON;
}
