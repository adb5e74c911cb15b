/* The calls by which a caged compartment gains rights (policy/checked_calls.h). */
#ifndef KEYS_CAGE_CALLS_H
#define KEYS_CAGE_CALLS_H

#include "rtld/core/party.h"

/* NULL unless it is a checked call. The next two take the result. */
const char *caged_checks_of(const struct call *call);
/* Whether the function would run with other rights than its caged caller's. */
bool caged_call_gains_rights(const struct call *call, const char *checks);
/*
 * For such a call, once the ACL has let it pass: stops one that would make libc a deputy. Returns
 * false if the runtime has answered it.
 */
bool caged_check_arguments(const struct call *call, const char *checks);

/* Answers its dlsym, for which the loader would write its tables. */
void caged_look_up(const struct call *call);

/* rights_require for a write. With threads, it also admits a block or a thread-local variable. */
void caged_require_buffer(uintptr_t address, size_t size);

#endif
