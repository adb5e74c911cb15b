/*
 * How the runtime helps a debugger to tell its own signals from the program's. The symbol
 * `cloison_debugger_hook` holds the address of an empty function. The debugger breaks there, and
 * finds a notice behind the first argument. Core files have no use for it.
 */
#ifndef FORMATS_DEBUGGER_H
#define FORMATS_DEBUGGER_H

#include <stdint.h>

#define DEBUGGER_VERSION 1

enum debugger_event {
    DEBUGGER_SIGNAL, /* Signal `value`, a kind that the runtime uses too, is the program's. */
    DEBUGGER_STEP,   /* The instruction is to run with the trap flag. It reads `value`, or is 0. */
    DEBUGGER_SKIP,   /* The runtime has done the instruction's work. The next one is at `value`. */
};

struct debugger_notice {
    uint64_t version, event, pc, value;
    uint64_t wants_signal_again; /* The debugger sets this, to stop where the signal arrived. */
};

/* A debugger keeps each SIGTRAP to itself. In place of a step's, it sends SIGSYS with this code. */
#define DEBUGGER_STEP_CODE (-0x436c)

#endif
