/*
 * With protection keys, the kernel may be unable to write a signal's frame where the thread is. So
 * each thread has a stack for that alone, and the program's sigaltstack exists only in appearance.
 */
#ifndef LIBC_HOOKS_SIGNAL_STACK_H
#define LIBC_HOOKS_SIGNAL_STACK_H

#include "libc-hooks/signals.h"

/* On the thread itself, before it can take a signal. */
void signal_stack_start(struct thread *thread);

/* sigaltstack. */
long signal_stack_change(const struct registers *registers);

/* The first to see a signal. `selector` is the thread's, as the signal found it. */
void signal_arrive(int number, siginfo_t *info, ucontext_t *interrupted, int selector);

/* Puts the handler's copy where the kernel would put the frame. Returns false if it cannot. */
bool signal_stack_place(struct delivery *delivery, bool wants_alternate);
/* What SS_AUTODISARM does. The first returns what the second needs. */
stack_t signal_stack_begin_handler(void);
void signal_stack_end_handler(stack_t before);

/* A program's own sigreturn, which only an unguarded one may make. */
_Noreturn void signal_return_by_hand(ucontext_t *interrupted);

#endif
