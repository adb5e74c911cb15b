/*
 * The C runtime's writable memory is common, but the pointers to code in it are not a confined
 * compartment's to change. So its own code only reads that memory, and each write is looked at.
 * The functions that have no state there (policy/functions.txt) run with the same rights.
 */
#ifndef KEYS_RUNTIME_DATA_H
#define KEYS_RUNTIME_DATA_H

#include "rtld/keys/exemptions.h"

bool runtime_data_may_change(uintptr_t before, uintptr_t after);
/* Whether a word that has changed is in a FILE, and would lead its next user astray. */
bool runtime_data_spoils_stream(const uintptr_t *word, uintptr_t before);
/*
 * If the write is to an exception that the role's holder is throwing, past its header, marks its
 * site for rtld/heap/thrown.h and returns true.
 */
bool runtime_data_note_own_exception(const struct access *access);

/* Whether the running role must not have a function write there with the C runtime's rights. */
bool runtime_data_is_guarded(uintptr_t address);

/* For a fault in a function with no state. It gains the C runtime's rights if it loads a locale. */
void runtime_data_on_fault(const struct access *access);
/* For a write by the kernel to the C runtime's memory. Returns false if that is denied. */
bool runtime_data_on_syscall(const struct access *access);

#endif
