/*
 * Enforces a policy's `syscalls` with Syscall User Dispatch. While a thread's gate is closed, the
 * kernel turns each system call made outside the runtime into SIGSYS, and we judge it. The gate
 * closes when a filtered compartment is entered, and opens at the first call that finds none on the
 * Trusted Stack; so returns and jumps need not know of it.
 */
#ifndef CORE_SYSCALL_GATE_H
#define CORE_SYSCALL_GATE_H

#include "trampolines/thread.h"

/* Whether any compartment is filtered. */
extern bool syscall_gate_is_on;

/* Refuses if the kernel cannot do it. */
void syscall_gate_turn_on(void);

void syscall_gate_close(struct thread *thread);
/* A new thread or process does not inherit the kernel's part of it. */
void syscall_gate_start_child(struct thread *thread);

/* For SIGSYS: if the gate raised it, sends the call on to syscall_hook and returns true. */
bool syscall_gate_on_signal(const siginfo_t *info, ucontext_t *interrupted);

/* Returns only if the call may be made. */
void syscall_gate_judge(const struct registers *registers);

/* The compartment that the C runtime is working for. */
const struct compartment *syscall_gate_client(struct thread *thread);

#endif
