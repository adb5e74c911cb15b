/* The compartments' stacks. Each context has its own set, made on first use. */
#ifndef TRAMPOLINES_STACKS_H
#define TRAMPOLINES_STACKS_H

#include "rtld/core/thread.h"

/* Makes a compartment's stack if it has none. Safe from a signal handler and from other threads. */
struct stack *stacks_make(struct context *context, union compartment_word word);

/* Before thread_destroy. A stack that holds `spare` is left, and its mapping is returned. */
struct stack stacks_release(struct thread *thread, uintptr_t spare);

/* After a limit on memory has been set, or a compartment has come to need an executable stack. */
void stacks_refresh(void);

#endif
