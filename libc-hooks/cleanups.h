/*
 * libc keeps a list of cleanup handlers in its frames, as pthread_cond_wait does to take its mutex
 * back. It runs those that a jump leaves by comparing addresses, which needs a single stack.
 */
#ifndef LIBC_HOOKS_CLEANUPS_H
#define LIBC_HOOKS_CLEANUPS_H

#include "rtld/core/object.h"

bool cleanups_are_waiting(const struct object *libc);
/* Runs the handlers in frames that are newer than the one with this stack pointer. */
void cleanups_run_until(const struct object *libc, uintptr_t sp);

#endif
