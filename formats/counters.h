/*
 * The counts behind --stats. They live in System V shared memory, so that they outlast exec and
 * SIGKILL; a watcher process (cloison-helper watch) turns them into the report.
 */
#ifndef FORMATS_COUNTERS_H
#define FORMATS_COUNTERS_H

#include <stdint.h>

#define COUNTERS_EDGE_BITS 18
#define COUNTERS_NAME_BYTES (4U << 20)
#define COUNTERS_MOST_NAMES 0xffffU

struct counters_edge {
    uint64_t pair; /* Caller << 16 | callee, as numbers of names from 1; or 0 if free. */
    uint64_t count;
};

struct counters_heap {
    uint64_t kind; /* enum heap_kind */
    uint64_t allocations, frees, sweeps, longest_pause_ns, peak_bytes;
};

/* X(enumerator, name): why the runtime has taken a signal of its own. */
#define TRAP_CAUSES(X)                                                                             \
    X(GATE, "gate")                                                                                \
    X(SYSCALL, "system_call")                                                                      \
    X(KEY, "protection_key")                                                                       \
    X(STEP, "single_step")                                                                         \
    X(INSTRUCTION, "instruction")                                                                  \
    X(SWEEP, "sweep")

#define TRAP_ENUMERATOR(enumerator, name) TRAP_FOR_##enumerator,

enum trap_cause {
    TRAP_CAUSES(TRAP_ENUMERATOR) TRAP_CAUSE_COUNT
};

struct counters {
    /* Futexes. The runtime raises the first, and the watcher the second once the report is out. */
    uint32_t requested, written;
    uint32_t is_last_request;
    int32_t watcher_pid;
    uint32_t name_count, name_bytes;
    uint32_t edge_count;
    int32_t error;                 /* Why the last report could not be written, or 0. */
    uint64_t unlisted_transitions; /* Those whose edge found no room. */
    struct counters_heap heap;
    uint64_t traps[TRAP_CAUSE_COUNT];
    char names[COUNTERS_NAME_BYTES];
    uint32_t used_edges[1U << COUNTERS_EDGE_BITS]; /* Indexes from 1, so that few pages are read. */
    struct counters_edge edges[1U << COUNTERS_EDGE_BITS];
};

#endif
