/* Enforces ACLs and export lists. A denial does not return, except under --audit. */
#ifndef RTLD_ACCESS_H
#define RTLD_ACCESS_H

#include "trampolines/crossing.h"

/* Returns false if the policy has the function run in its caller's compartment. */
bool access_check_call(const struct call *call, const struct compartment *callee);

/* Judges each function that the call hands to libc as if the caller were calling it. */
void access_check_callbacks(const struct call *call, unsigned callbacks);

/* For a function that being unrestricted is not enough for. */
void access_require_grant(const struct call *call);

/* The variables that an object imports; and one that the running compartment asks dlsym for. */
void access_check_imports(const struct object *object);
void access_check_lookup(const struct call *call, const char *name);

#endif
