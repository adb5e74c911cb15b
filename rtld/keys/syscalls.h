/* What system calls may do while keys are in use. The system-call filter then sees them all. */
#ifndef KEYS_SYSCALLS_H
#define KEYS_SYSCALLS_H

#include "machine.h"

/* syscalls.c: stops a call that would undo the policy, or that has a forbidden buffer. */
/* Returns false if the call is to fail. */
bool keys_judge_syscall(const struct registers *registers);
/* Stops a guarded role from having this file open. */
/* Returns false if the call is to fail, which it `may` only before the file is open. */
bool keys_judge_file(int fd, bool writes, bool may_fail);
/* Makes a call that no hook wants, with the caller's rights. */
long keys_perform_syscall(const struct registers *registers);

/* pointers.c: keys_prepare_access for each of a call's buffers; again if it fails with EFAULT. */
void keys_prepare_syscall(const struct registers *registers, bool has_failed);

/* mappings.c: the calls that map, unmap and protect memory. */
bool keys_is_mapping_call(long number);
long keys_map(const struct registers *registers);

#endif
