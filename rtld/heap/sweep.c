#include "rtld/heap/sweep.h"

#include "rtld/heap/chunks.h"
#include "rtld/heap/colors.h"
#include "rtld/heap/paged.h"
#include "rtld/heap/roots.h"
#include "rtld/heap/scan.h"
#include "rtld/heap/slabs.h"
#include "rtld/heap/tally.h"
#include "rtld/heap/world.h"
#include "rtld/heap/written.h"

/* A sweep has a fixed cost too, so a smaller heap counts as this large: more with each sweep. */
#define FIRST_SMALLEST_BYTES (6UL << 20)
#define LAST_SMALLEST_BYTES (16UL << 20)
#define SMALLEST_GROWTH_BYTES (1UL << 20)
/* A sweep that reads no more than this is done in one step. */
#define SMALL_SWEEP_BYTES (48UL << 20)
/* What the last pause of a larger one may read. Those pages are scattered, and so slower. */
#define PAUSE_BYTES (16UL << 20)
/* A step reads this much, for each PACE_BYTES of the program's. The next few rounds double that. */
#define STEP_BYTES (2UL << 20)
#define PACE_BYTES (32 * 1024UL)
#define FASTEST_ROUND 3
/* Where blocks need no sweep, the slabs are trimmed once they have shrunk by half and by this. */
#define SMALLEST_TRIM_BYTES (16UL << 20)
/* A step counts this for each record, and a quarter of the slot for checking a freed block. */
#define RECORD_COST_BYTES 16

enum phase {
    IDLE,
    CONDEMNING,
    PAUSING, /* Tries to read, with all threads stopped, what no round has read as it is now. */
    READING, /* A round: reads what has been written since the round before. */
    RELEASING,
};

static struct {
    enum phase phase;
    bool is_stepwise, has_failed;
    bool is_trim; /* It only gives idle memory back. */
    size_t zone, slot;
    uintptr_t address;
    unsigned round;
    size_t round_bytes, last_round_bytes;
    size_t freed_bytes; /* What slabs_freed_bytes was. */
} sweep;

static size_t last_cost, unpaced_bytes, smallest_bytes = FIRST_SMALLEST_BYTES;
/* The most that slabs have held since the last sweep. */
static size_t most_held_bytes;
/* After a failure, quarantine has to double before the next attempt. */
static size_t retry_bytes;

size_t sweep_cost(void)
{
    /* With confinement alone few blocks wait, and most short runs then need no sweep at all. */
    size_t smallest = session->heap == HEAP_OF_LIBC ? LAST_SMALLEST_BYTES : smallest_bytes;
    return greatest(greatest(slabs_held_bytes + paged_live_bytes, last_cost), smallest);
}

static void enter(enum phase phase)
{
    sweep.phase = phase;
    sweep.zone = sweep.slot = sweep.address = 0;
    if (phase == RELEASING)
        slabs_held_bytes = 0;
}

static void begin(void)
{
    enter(CONDEMNING);
    sweep.is_stepwise = sweep_cost() > SMALL_SWEEP_BYTES;
    sweep.is_trim = sweep.has_failed = false;
    sweep.round = 0;
    sweep.freed_bytes = __atomic_exchange_n(&slabs_freed_bytes, 0, __ATOMIC_RELAXED);
    retry_bytes = paged_retired_bytes = colors_newly_freed = 0;
}

static void give_up(const char *what, const char *cause)
{
    static bool is_said;
    if (!is_said)
        say("--heap: freed blocks have to wait for a later sweep: %s%s", what, cause);
    is_said = sweep.has_failed = true;
    retry_bytes = 2 * __atomic_add_fetch(&slabs_freed_bytes, sweep.freed_bytes, __ATOMIC_RELAXED);
    enter(IDLE);
}

static void condemn(struct pool *pool, size_t first, size_t end)
{
    for (size_t slot = first; slot < end; slot++) {
        union record *record = pool ? pool_record(pool, slot) : color_record(slot);
        if (record->state == BLOCK_FREED)
            record->state = BLOCK_CONDEMNED;
    }
}

static void release(struct pool *pool, size_t first, size_t end)
{
    if (!pool)
        colors_release(first, end);
    else if (pool->is_paged)
        paged_release(pool, first, end);
    else
        slabs_release(pool, first, end);
}

/* Goes on through the colors, which have no pool, and the pools. Returns whether it is through. */
static bool visit_records(void (*visit)(struct pool *, size_t first, size_t end))
{
    size_t allowance = sweep.is_stepwise ? 2 * STEP_BYTES : SIZE_MAX / 2;
    for (; sweep.zone <= POOL_COUNT; sweep.zone++, sweep.slot = 0) {
        struct pool *pool = sweep.zone ? &pools[sweep.zone - 1] : NULL;
        size_t first = sweep.slot, count = pool ? pool->used : colors_in_reach;
        size_t each = RECORD_COST_BYTES;
        if (pool && sweep.phase == RELEASING)
            each += least(pool->slot_size, LARGEST_SLAB_SLOT) / 4;
        sweep.slot = least(count, first + allowance / each);
        visit(pool, first, sweep.slot);
        if (sweep.slot < count)
            return false;
        allowance -= (count - first) * each;
    }
    return true;
}

/* Our caller's registers are in this frame, and those of other threads in their signal frames. */
static __attribute__((noinline)) void read_the_rest(size_t limit)
{
    __builtin_unwind_init();
    scan_begin();
    scan_allow(limit);
    long error = roots_scan();
    bool is_whole = !error && !scan_is_spent();
    size_t bytes = scan_allow(SIZE_MAX);
    if (is_whole)
        arenas_scan();
    if (!scan_end() || error) {
        give_up(error ? "cannot find the mappings, with or without " MAPS_PATH ": "
                      : "the system has begun to swap",
                error ? text_error(error) : "");
    } else if (is_whole) {
        last_cost = greatest(sweep.round ? last_cost : 0, bytes) + scan_allow(SIZE_MAX);
        enter(RELEASING);
    } else if (sweep.is_stepwise) {
        sweep.last_round_bytes = sweep.round_bytes;
        sweep.round_bytes = 0;
        enter(READING);
    }
    sweep.is_stepwise |= !is_whole;
}

/*
 * A pause that finds too much to read gives way to another round. That ends once rounds at full
 * speed no longer gain on the program.
 */
static size_t pause_limit(bool is_forced)
{
    if (!sweep.is_stepwise)
        return is_forced ? SIZE_MAX : SMALL_SWEEP_BYTES;
    if (!written_is_on() ||
        (sweep.round > FASTEST_ROUND && sweep.round_bytes >= sweep.last_round_bytes / 4 * 3))
        return SIZE_MAX;
    return sweep.round ? PAUSE_BYTES : 0;
}

static void pause_program(bool is_forced)
{
    if (sweep.is_stepwise && !sweep.round)
        written_start();
    if (world_stop())
        read_the_rest(pause_limit(is_forced));
    else
        give_up("a thread does not stop", "");
    world_resume();
    if (sweep.phase == IDLE)
        written_stop();
}

static void read_written(void)
{
    scan_allow(SIZE_MAX);
    /* A large block is soon written, so the step that it pays for must read more than that. */
    size_t wanted = greatest(STEP_BYTES << least(sweep.round, FASTEST_ROUND),
                             2 * least(unpaced_bytes, PAUSE_BYTES));
    size_t bytes = 0;
    bool has_more = written_is_on();
    while (has_more && bytes < wanted) {
        has_more = written_scan_next(&sweep.address);
        bytes += scan_allow(SIZE_MAX);
    }
    sweep.round_bytes += bytes;
    if (has_more)
        return;
    if (sweep.round++ == 0)
        last_cost = sweep.round_bytes;
    enter(PAUSING);
}

static void finish(void)
{
    size_t records = colors_in_reach;
    for (const struct pool *pool = pools; pool < pools + POOL_COUNT; pool++)
        records += pool->used;
    last_cost = greatest(last_cost, records * RECORD_COST_BYTES);
    smallest_bytes = least(smallest_bytes + SMALLEST_GROWTH_BYTES, LAST_SMALLEST_BYTES);
    chunks_rewind();
    colors_end_sweep();
    most_held_bytes = 0;
    if (!sweep.is_trim)
        tally_sweep();
    enter(IDLE);
}

static void take_step(bool is_forced)
{
    uint64_t start = stats_are_on ? world_clock() : 0;
    uint64_t mask = sys_mask_signals(SIG_SETMASK, ~(signal_bit(SIGSEGV) | signal_bit(SIGBUS)));
    do {
        if (sweep.phase == CONDEMNING && visit_records(condemn))
            enter(PAUSING);
        else if (sweep.phase == PAUSING)
            pause_program(is_forced);
        else if (sweep.phase == READING)
            read_written();
        else if (sweep.phase == RELEASING && written_is_on())
            written_stop_next(&sweep.address);
        else if (sweep.phase == RELEASING && visit_records(release))
            finish();
    } while (sweep.phase != IDLE && !sweep.is_stepwise);
    heap_lock_is_fair = sweep.phase != IDLE;
    sys_mask_signals(SIG_SETMASK, mask);
    if (stats_are_on)
        tally_pause(world_clock() - start);
}

/* A vfork child cannot stop its parent's threads. */
static bool may_sweep(void)
{
    return thread_self()->heap->tid;
}

bool sweep_is_under_way(void)
{
    return sweep.phase != IDLE;
}

void sweep_start(void)
{
    if (sweep.phase == IDLE && may_sweep()) {
        begin();
        take_step(false);
    }
}

/* A sweep that has failed leaves its blocks condemned, and a trim would release them. */
static void trim_if_shrunk(void)
{
    most_held_bytes = greatest(most_held_bytes, slabs_held_bytes);
    if (most_held_bytes - slabs_held_bytes >= greatest(slabs_held_bytes, SMALLEST_TRIM_BYTES) &&
        !sweep.has_failed) {
        sweep.is_trim = sweep.is_stepwise = true;
        enter(RELEASING);
    }
}

void sweep_keep_pace(size_t bytes)
{
    if (sweep.phase == IDLE) {
        if (slabs_freed_bytes >= greatest(sweep_cost() / 4, retry_bytes))
            sweep_start();
        else
            trim_if_shrunk();
    } else if ((unpaced_bytes += bytes) >= PACE_BYTES && may_sweep()) {
        take_step(false);
        unpaced_bytes = 0;
    }
}

bool sweep_now(void)
{
    if (!may_sweep())
        return false;
    written_stop();
    begin();
    sweep.is_stepwise = false;
    take_step(true);
    return !sweep.has_failed;
}
