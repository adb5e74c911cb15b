/* Enforces ACLs and export lists. A denial does not return, except under --audit. */
#ifndef CORE_ACCESS_H
#define CORE_ACCESS_H

#include "trampolines/crossing.h"

/* A compartment as the rules see it, from one of its objects. */
struct party {
    const struct object *object; /* NULL if it is a group and we cannot tell. */
    const struct compartment *compartment;
    struct policy_name name;
};

/* `pc` is where it is running, or is to return to. */
struct party access_party(const struct compartment *caller, uintptr_t pc);

/* Returns false if the policy has the function run in its caller's compartment. */
bool access_check_call(const struct call *call, const struct compartment *callee);

/* Judges each function that the call hands to libc as if the caller were calling it. */
void access_check_callbacks(const struct call *call, unsigned callbacks);

/* For a function that being unrestricted is not enough for. */
void access_require_grant(const struct call *call);

/* The variables that an object imports; and one that the running compartment asks dlsym for. */
void access_check_imports(const struct object *object);
void access_check_lookup(const struct call *call, const char *name);

/* The compartment that first exports a variable of this name, or NULL. */
struct compartment *access_definer_of(const char *name);

#endif
