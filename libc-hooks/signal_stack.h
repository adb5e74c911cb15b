/*
 * With protection keys, the kernel may be unable to write a signal's frame where the thread is. So
 * each thread has a stack for that alone, and the program's sigaltstack exists only in appearance.
 */
#ifndef LIBC_HOOKS_SIGNAL_STACK_H
#define LIBC_HOOKS_SIGNAL_STACK_H

#include "rtld/core/thread.h"

/* On the thread itself, before it can take a signal. */
void signal_stack_start(struct thread *thread);

/* sigaltstack. */
long signal_stack_change(const struct registers *registers);

/* The first to see a signal. What is the program's moves to where the kernel would have put it. */
void signal_arrive(int number, siginfo_t *info, ucontext_t *interrupted);

#endif
