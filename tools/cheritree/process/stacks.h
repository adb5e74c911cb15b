/* Each thread's stacks, divided among the compartments by the Trusted Stack, and into frames. */
#ifndef CHERITREE_STACKS_H
#define CHERITREE_STACKS_H

#include "tools/cheritree/process/runtime.h"

enum activity {
    ENTERING, /* It is running, and at a function's first instruction. */
    RUNNING,
    CALLING,
    INTERRUPTED,
};

/* One compartment's stay on a stack, between two crossings, and the registers that it has there. */
struct activation {
    struct cpu cpu;
    uint64_t pc; /* In the object itself, even while a stub runs the instruction. */
    enum activity activity;
    int thread; /* 0 in a coroutine that is not running. */
    uint16_t owner;
};

struct frame {
    uint64_t pc, sp, frame_pointer;
    uint64_t top;         /* The caller's stack pointer; 0 if no unwind table tells. */
    uint64_t saved_bytes; /* Below `top`: the return address, and the caller's registers. */
};

struct stacks {
    LIST(struct activation) activations; /* From the newest, for each thread. */
    region_list unused, frames;
};

/* `entering` is a thread that is known to be at a function's start, or 0. */
void stacks_read(struct stacks *stacks, const struct runtime *runtime, int entering);

#endif
