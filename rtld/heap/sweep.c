#include "rtld/heap/sweep.h"

#include "rtld/heap/colors.h"
#include "rtld/heap/paged.h"
#include "rtld/heap/roots.h"
#include "rtld/heap/scan.h"
#include "rtld/heap/slabs.h"
#include "rtld/heap/tally.h"
#include "rtld/heap/world.h"

/* A sweep has a fixed cost too, so a smaller heap counts as this large. */
#define SMALLEST_HEAP_BYTES (4UL << 20)

/* What the last sweep read apart from slabs and the smaller paged blocks. */
static size_t other_bytes;
/* After a failure, quarantine has to double before the next attempt. */
static size_t retry_bytes;

static void say_failure(const char *what, const char *cause)
{
    static bool is_said;
    if (!is_said)
        say("--heap: freed blocks have to wait for a later sweep: %s%s", what, cause);
    is_said = true;
}

/* Our caller's registers are in this frame, and those of other threads in their signal frames. */
static __attribute__((noinline)) bool pin_what_is_pointed_to(void)
{
    __builtin_unwind_init();
    scan_begin();
    long root_bytes = roots_scan();
    if (root_bytes >= 0) {
        other_bytes = (size_t)root_bytes + arenas_scan();
        slabs_scan();
        paged_scan();
    } else {
        say_failure("cannot find the mappings, with or without " MAPS_PATH ": ",
                    text_error(root_bytes));
    }
    return scan_end() && root_bytes >= 0;
}

bool sweep(void)
{
    /* A vfork child cannot stop its parent's threads. */
    if (!thread_self()->heap->tid)
        return false;
    uint64_t start = world_clock();
    uint64_t mask = sys_mask_signals(SIG_SETMASK, ~(signal_bit(SIGSEGV) | signal_bit(SIGBUS)));
    bool is_stopped = world_stop();
    bool is_complete = is_stopped && pin_what_is_pointed_to();
    if (is_complete) {
        colors_release();
        paged_release();
        slabs_release();
        slabs_freed_bytes = 0;
    }
    world_resume();
    if (is_complete)
        tally_sweep(world_clock() - start);
    if (!is_stopped)
        say_failure("a thread does not stop", "");
    retry_bytes = 2 * slabs_freed_bytes;
    sys_mask_signals(SIG_SETMASK, mask);
    return is_complete;
}

void sweep_if_quarantine_is_full(void)
{
    size_t heap_bytes = slabs_held_bytes + paged_live_bytes;
    heap_bytes = heap_bytes > other_bytes ? heap_bytes : other_bytes;
    heap_bytes = heap_bytes > SMALLEST_HEAP_BYTES ? heap_bytes : SMALLEST_HEAP_BYTES;
    if (slabs_freed_bytes >= heap_bytes / 4 && slabs_freed_bytes >= retry_bytes)
        sweep();
}
