/*
 * Enforces a policy's `syscalls` with Syscall User Dispatch. While a thread's filter is engaged,
 * the kernel turns each system call made outside the runtime into SIGSYS, and we judge it. Entering
 * a filtered compartment engages it. The first call that finds no such compartment on the Trusted
 * Stack disengages it, so returns and jumps need not know of it.
 */
#ifndef CORE_SYSCALL_FILTER_H
#define CORE_SYSCALL_FILTER_H

#include "rtld/core/thread.h"

/* What the filter that stands for seccomp's strict mode traps with (libc-hooks/seccomp.c). */
#define STRICT_MODE_TRAP 0xc105

/* Whether any compartment is filtered. */
extern bool syscall_filter_is_on;

/* Refuses if the kernel cannot do it. */
void syscall_filter_turn_on(void);

void syscall_filter_engage(struct thread *thread);
/* A new thread or process does not inherit the kernel's part of it. */
void syscall_filter_start_child(struct thread *thread);
/* Before the thread's state is unmapped, which the kernel would read at each call. */
void syscall_filter_end_thread(void);

/* For SIGSYS: if either filter raised it, goes on to syscall_hook and returns true. */
bool syscall_filter_on_signal(const siginfo_t *info, ucontext_t *interrupted);

/* Returns the compartment that the call counts for, if that may make it; NULL if it is to fail. */
const struct compartment *syscall_filter_judge(const struct registers *registers);

/* By "on_denial". The caller of an exit or a sigreturn has nowhere to go on to. */
static inline bool syscall_may_fail(const struct compartment *subject, int number)
{
    return subject->lets_calls_fail && number != SYS_exit && number != SYS_exit_group &&
           number != SYS_rt_sigreturn;
}

/* The compartment that the C runtime is working for. */
const struct compartment *syscall_filter_client(struct thread *thread);

/* Whose `paths` hold for a call of this subject's: those of the C++ runtime's caller, if it is
 * that. */
const struct compartment *syscall_filter_path_user(const struct compartment *subject);

#endif
