/*
 * While a run has no policy, some gates sleep: the function's entry is not patched, and a call
 * costs what it does natively. They are the open gates, which would let everyone through, and those
 * of the functions that the program exports but only calls itself. A PLT slot leads straight to one
 * of the latter, and it wakes when another object takes its address. All wake if a library brings
 * rules.
 */
#ifndef CORE_SLEEPERS_H
#define CORE_SLEEPERS_H

#include "rtld/core/object.h"

/* Whether a plan in which gates sleep will do. */
bool sleepers_are_allowed(void);

/* Before the loader relocates the object: wakes the gates that it needs. */
void sleepers_take_object(struct object *object);
void sleepers_wake_all(struct object *object);
/* dlsym is about to return the function's address. */
void sleepers_note_lookup(const struct object *definer, uintptr_t function);
/* The program has made the bytes at that address both writable and executable. */
void sleepers_note_writable(uintptr_t address);

#endif
