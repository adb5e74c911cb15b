/* Holds threads with ptrace, and lets them go as they were. */
#ifndef CHERITREE_TRACER_H
#define CHERITREE_TRACER_H

#include "tools/cheritree/process/target.h"

struct tracee {
    int id, process;
    bool is_held;
    /* The caller sets the members from here on. An exec clears them. */
    bool is_known;
    bool stops_at_calls;  /* At system calls. */
    bool has_breakpoints; /* True too if it once had some. */
    uint64_t breakpoints[BREAKPOINT_COUNT];
};

enum stop {
    STOP_PAUSED, /* The thread is new, or was asked to pause. */
    STOP_CALL,
    STOP_BREAKPOINT,
    STOP_EXEC,
};

/* Follows a child and all that it starts. They die if we do. Returns false with errno. */
bool tracer_adopt(int child);
/* Waits until a thread is held, and leaves it so. NULL when none is left. */
struct tracee *tracer_next(enum stop *stop);
void tracer_resume(struct tracee *tracee);
/* Has tracer_next report each running thread of a process. */
void tracer_pause(int process);

/* Takes hold of all the threads of a process that is not ours, or refuses. */
void tracer_attach(int process);
/* Waits until the whole process is held. */
void tracer_hold(int process);
void tracer_read_tasks(int process, struct target *target);
/* Lets go of everything; with a signal, unless that is 0. */
void tracer_release(int signal);
/* The wait status of the adopted child, once it has ended. */
int tracer_wait(void);

/* A thread that is still alive: the first may have left before the others. 0 if there is none. */
int tracer_living_thread(int process);

#endif
