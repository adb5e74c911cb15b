/*
 * Judges what the keys have stopped. An access that the policy allows may still fault: its key is
 * parked, or it is to a few bytes of a page that is otherwise another's. The first is repaired, and
 * the second is let through for one instruction.
 */
#ifndef KEYS_FAULTS_H
#define KEYS_FAULTS_H

#include "rtld/core/thread.h"

/* Sees each signal first, with all rights and all signals blocked. True if it was the keys'. */
bool keys_on_signal(int number, siginfo_t *info, ucontext_t *interrupted);

/*
 * For memory that the kernel is about to use for the running role: returns false if that is
 * denied, and otherwise sees to it that its key is in place.
 */
bool keys_try_access(uintptr_t address, bool writes);
/* The same, but a denial is reported as any other access is. */
void keys_prepare_access(uintptr_t address, bool writes);

/* Whether a role may write a stack. Needs all rights. A word in no region may be written over. */
bool keys_may_write(uintptr_t address, uint32_t role);

#endif
