/*
 * While a run has no rules, some gates sleep: the function's entry is not patched, and a call
 * costs what it does natively. All of them wake if a library brings rules. They are:
 *
 *   - the open gates, which would let everyone through;
 *   - those of a lone `ret`, which would take a signal;
 *   - those of the functions that the program exports but only calls itself. A PLT slot leads
 *     straight to such a gate, and it wakes when another object takes the function's address.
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
