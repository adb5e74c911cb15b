#include "rtld/heap/tally.h"

#include "formats/counters.h"

/* Unlike the counters, this passes to a child and ends with exec, as the heap does. */
static size_t held_bytes;

static void raise_to(uint64_t *peak, uint64_t value)
{
    for (uint64_t seen = *peak; seen < value;)
        seen = __sync_val_compare_and_swap(peak, seen, value);
}

void tally_count(uint64_t allocations, uint64_t frees, size_t taken, size_t returned)
{
    struct counters_heap *counters = stats_of_heap();
    if (allocations)
        __atomic_add_fetch(&counters->allocations, allocations, __ATOMIC_RELAXED);
    if (frees)
        __atomic_add_fetch(&counters->frees, frees, __ATOMIC_RELAXED);
    raise_to(&counters->peak_bytes,
             __atomic_add_fetch(&held_bytes, taken - returned, __ATOMIC_RELAXED));
}

void tally_sweep(void)
{
    if (stats_are_on)
        stats_of_heap()->sweeps++;
}

void tally_pause(uint64_t nanoseconds)
{
    raise_to(&stats_of_heap()->longest_pause_ns, nanoseconds);
}
