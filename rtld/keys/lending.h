/*
 * Shares that `frames` or `variables` narrow. Keys cover whole pages, so a lent variable opens the
 * pages that it lies on. A function whose frame is lent runs on another stack, which its callers'
 * frames are not on: its gate is diverted, so that each call of it comes here first.
 */
#ifndef KEYS_LENDING_H
#define KEYS_LENDING_H

#include "rtld/core/object.h"
#include "rtld/keys/exemptions.h"

/* Once the object's data has its regions, and before its code runs. */
void lending_take_object(const struct object *object);

/* The stack for a function with a diverted gate, which would otherwise run as `word`. */
union compartment_word lending_stack_for(union compartment_word word, uint32_t role,
                                         uintptr_t body);

/* For an audit, which finds out which frames to lend. Needs the keys' lock. */
void lending_add_function(uintptr_t function);

#endif
