/*
 * Says which stack overflowed, when the program is about to die of it. That takes an alternate
 * signal stack, so each thread has a spare one until the program shows an interest in them.
 */
#ifndef LIBC_HOOKS_OVERFLOW_H
#define LIBC_HOOKS_OVERFLOW_H

#include "rtld/core/thread.h"

/* On the thread itself, as it starts. */
void overflow_start_thread(const struct thread *thread);
/* The program's handlers must not find themselves on a stack that it did not give them. */
void overflow_note_action(const struct thread *thread, int number,
                          const struct kernel_sigaction *action);
long hook_sigaltstack(const struct registers *registers);

/* For a SIGSEGV that is about to end the process. */
void overflow_explain(uintptr_t address, ucontext_t *interrupted);

#endif
