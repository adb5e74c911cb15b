/* The general path of a crossing: what the trampolines' assembly calls for all but the plainest. */
#ifndef TRAMPOLINES_CROSSING_H
#define TRAMPOLINES_CROSSING_H

#include "trampolines/thread.h"

/* A call that has reached a gate. */
struct call {
    struct registers *registers; /* A hook may change them, the pc included. */
    uintptr_t body;              /* The function itself, past its gate. */
    struct object *object;       /* The one that defines it. */
    const struct compartment *caller;
};

/* Pushes and returns a frame; or returns NULL if the call is to go on where it is. */
struct trusted_frame *crossing_enter(struct registers *registers);

/* Pops a flagged frame, on the caller's stack. Returns whether to leave scratch registers alone. */
bool crossing_finish(void);

/* For a return that did not name the top frame: makes it the top, and names it. */
void crossing_find_frame(struct registers *registers);

/* Gives a tail call its caller's caller, as it has natively, and continues there at the pc. */
_Noreturn void crossing_leave_for(struct registers *registers);

#endif
