/*
 * For the system calls that no stub redirects, such as those of generated code. A handled signal
 * makes some fail with EINTR whatever SA_RESTART says. The program did not ask for the one that
 * stops it, so its call is carried on, with the time that it had left.
 */
#ifndef HEAP_INTERRUPTED_H
#define HEAP_INTERRUPTED_H

#include "rtld/heap/lock.h"

/* Before the signal is sent: its frame will not say which call it was. */
void interrupted_note_call(struct heap_thread *thread);
/* For each of the program's own signals, whose EINTR must stand. */
void interrupted_note_signal(struct heap_thread *self, ucontext_t *interrupted);
/* In the handler, with all signals blocked. It may wait for as long as the call would have. */
void interrupted_finish_call(struct heap_thread *self, ucontext_t *interrupted);

#endif
