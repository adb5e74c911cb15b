/*
 * Each object that uses a C++ template or inline function has a copy of it, and the loader binds
 * them all to the first. That would run a library's own code with another's rights.
 */
#ifndef KEYS_OWN_COPIES_H
#define KEYS_OWN_COPIES_H

#include "rtld/core/party.h"

/* What to call in place of the definer's function of that name, or 0. */
uintptr_t own_copy_to_bind(const struct object *importer, const struct object *definer,
                           const char *name);
/* Likewise for a gate's function, where the call does not go through a PLT. The C runtime may use
 * its client's. */
uintptr_t own_copy_to_call(const struct compartment *caller, uintptr_t body,
                           uintptr_t first_argument);

/* Sends a call to that copy, if there is one. A destructor goes on, and its registrant is noted. */
bool own_copy_redirect(struct call *call, uint32_t *registrant);

#endif
