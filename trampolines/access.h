/* Enforces ACLs and export lists on calls. A denial does not return, except under --audit. */
#ifndef TRAMPOLINES_ACCESS_H
#define TRAMPOLINES_ACCESS_H

#include "rtld/core/party.h"

/* Returns false if the policy has the function run in its caller's compartment. */
bool access_check_call(const struct call *call, const struct compartment *callee);

/* The same, for a caged caller: only a call that gains rights crosses. */
bool access_check_caged_call(const struct call *call, const struct compartment *callee);

/* Judges each function that the call hands to libc as if the caller were calling it. */
void access_check_callbacks(const struct call *call, unsigned callbacks);

/* Denies the call unless a rule names the function: being unrestricted is not enough. */
void access_require_grant(const struct call *call);

/* A handler that another has replaced. Whoever replaced it may put it back. */
void access_note_displaced_handler(uintptr_t handler);

/* Where a function that makecontext started returns to; 0 until there is one. */
extern uintptr_t coroutine_return_address;

#endif
