/*
 * The C runtime's writable memory is common, but the pointers to code in it are not a confined
 * compartment's to change. So its own code only reads that memory, and each write is looked at.
 * The functions that have no state there (policy/functions.txt) run with the same rights.
 */
#ifndef KEYS_RUNTIME_DATA_H
#define KEYS_RUNTIME_DATA_H

#include "rtld/keys/exemptions.h"

bool runtime_data_may_change(uintptr_t before, uintptr_t after);
/* Whether the access is to an exception that the role's holder is throwing, past its header. */
bool runtime_data_is_own_exception(const struct access *access);

/* The role that a gate's function runs in. Stops a call that would fill guarded words. */
uint32_t runtime_data_role_for(const struct compartment *callee, uint8_t traits,
                               uintptr_t first_argument);

/* For a fault in a function with no state. It gains the C runtime's rights if it loads a locale. */
void runtime_data_on_fault(const struct access *access);
/* For a write by the kernel to the C runtime's memory. Returns false if that is denied. */
bool runtime_data_on_syscall(const struct access *access);

#endif
