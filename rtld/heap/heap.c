#include "rtld/heap/heap.h"

#include <string.h>

#include "rtld/blocks/find.h"
#include "rtld/core/lock.h"
#include "rtld/core/memory.h"
#include "rtld/core/shortage.h"
#include "rtld/core/stats.h"
#include "rtld/heap/allocators.h"
#include "rtld/heap/chunks.h"
#include "rtld/heap/colors.h"
#include "rtld/heap/interface.h"
#include "rtld/heap/report.h"
#include "rtld/heap/scan.h"
#include "rtld/heap/slabs.h"
#include "rtld/heap/world.h"
#include "rtld/heap/written.h"

#define COLORS_VARIABLE "CLOISON_HEAP_COLORS"
#define FEWEST_COLORS 1024UL

static struct heap_thread guests;
static bool fork_has_copy;

bool heap_is_on(void)
{
    return session->heap != HEAP_OF_LIBC || keys_are_on;
}

static size_t color_count(char **environment)
{
    const char *text = NULL;
    for (; *environment && !text; environment++)
        text = text_after(*environment, COLORS_VARIABLE "=");
    if (!text)
        return DEFAULT_COLOR_COUNT;
    char canonical[24];
    size_t count = text_number(text);
    text_format(canonical, sizeof canonical, "%lu", count);
    if (strcmp(text, canonical) != 0 || count < FEWEST_COLORS || count > MOST_COLORS)
        refuse(COLORS_VARIABLE "=%s: it must be a number from %lu to %lu", text, FEWEST_COLORS,
               MOST_COLORS);
    return count;
}

static void name_heap_in_report(void)
{
    if (stats_are_on)
        stats_of_heap()->kind = session->heap;
}

void heap_start(char **environment)
{
    if (!heap_is_on())
        return;
    space_start_using();
    heap_note_limit();
    chunks_start();
    pools_start();
    sites_start();
    if (keys_are_on && session->heap == HEAP_COLORED && !space_has_guards)
        refuse("--heap colored: with protection keys it needs guard regions (Linux 6.15)");
    if (session->heap == HEAP_COLORED)
        colors_start(color_count(environment));
    heap_adopt_thread(thread_self());
    name_heap_in_report();
}

void heap_note_limit(void)
{
    if (heap_is_on())
        space_limit = sys_limit(RLIMIT_AS);
}

void heap_take_object(struct object *object)
{
    if (!heap_is_on())
        return;
    if (text_after(object->name, "libstdc++.so.") || text_after(object->name, "libc++") ||
        allocators_is_stand_in(object))
        sites_look_through(object);
    if (strcmp(object->name, "libc.so.6") == 0)
        interface_replace(object);
    else
        allocators_check(object);
}

bool heap_wants_signal(int number)
{
    return heap_is_on() && (number == SIGSEGV || number == SIGBUS || number == SET_ID_SIGNAL);
}

static void on_memory_fault(const struct heap_thread *self, uintptr_t address,
                            ucontext_t *interrupted)
{
    struct block block;
    if (self->defers_signals)
        scan_recover(address, interrupted);
    if (block_find(address, &block) && block.seen.state != BLOCK_LIVE)
        report_use(&block, address, interrupted);
}

enum signal_fate heap_on_signal(int number, siginfo_t *info, ucontext_t *interrupted)
{
    struct heap_thread *self = heap_is_on() ? thread_self()->heap : NULL;
    if (!self)
        return SIGNAL_GOES_ON;
    if (signal_is_fault(number, info)) {
        if (number == SIGSEGV || number == SIGBUS)
            on_memory_fault(self, (uintptr_t)info->si_addr, interrupted);
        return SIGNAL_GOES_ON;
    }
    enum signal_fate fate = world_on_signal(self, number, info, interrupted);
    /* A sweep may be waiting for this thread, so SET_ID_SIGNAL is never blocked. */
    if (fate != SIGNAL_GOES_ON || !self->defers_signals || number == SET_ID_SIGNAL)
        return fate;
    __atomic_or_fetch(&self->deferred, signal_bit(number), __ATOMIC_RELAXED);
    return SIGNAL_WAITS;
}

/* With the other threads stopped, the copy is of the same moment as the child's other memory. */
void heap_before_fork(void)
{
    if (!heap_is_on())
        return;
    /* From 2.41 glibc forks with all signals blocked, so a sweep could not stop this thread. */
    world_rest(&(struct vectors){0});
    heap_lock();
    world_wake();
    if (colors_in_reach && thread_self()->heap->tid)
        world_stop();
    fork_has_copy = arenas_copy();
}

uint64_t heap_after_fork(bool is_child)
{
    if (!heap_is_on())
        return 0;
    bool has_heap = !is_child || (fork_has_copy && arenas_adopt_copy());
    arenas_drop_copy();
    if (!has_heap || (is_child && !colors_map_again()))
        refuse("--heap colored: cannot give a child its own heap: %s", shortage_cause());
    if (!is_child) {
        world_resume();
        heap_unlock();
        return 0;
    }
    thread_self()->heap->tid = sys_tid();
    thread_self()->heap->has_timer = false;
    heap_lock_forget_waiters();
    /* Its descriptors lead to the parent's memory. */
    written_stop();
    name_heap_in_report();
    return heap_unlock_still_blocking();
}

void heap_adopt_thread(struct thread *thread)
{
    if (!heap_is_on())
        return;
    struct heap_thread *state = thread->is_guest ? &guests : sys_allocate(sizeof *state);
    if (state && record_pages && !state->hints)
        state->hints = sys_allocate(sizeof *state->hints);
    if (!state || (record_pages && !state->hints))
        refuse("--heap: cannot start a thread: %s", shortage_cause());
    if (state->hints && keys_are_on)
        memory_open_to_all((uintptr_t)state->hints, sizeof *state->hints);
    state->tid = thread->is_guest ? 0 : sys_tid();
    __atomic_store_n(&thread->heap, state, __ATOMIC_RELEASE);
}

void heap_forget_thread(struct thread *thread)
{
    struct heap_thread *state = thread->heap;
    if (!state || state == &guests)
        return;
    runtime_lock();
    thread->heap = NULL;
    runtime_unlock(~0ULL);
    __atomic_add_fetch(&slabs_freed_bytes, state->freed_bytes, __ATOMIC_RELAXED);
    if (state->has_timer)
        sys(timer_delete, state->timer);
    if (state->hints)
        sys(munmap, state->hints, sizeof *state->hints);
    sys(munmap, state, sizeof *state);
}
