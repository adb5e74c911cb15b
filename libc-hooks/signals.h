/*
 * The kernel knows one handler, which crosses to the program's. The program still sees its own
 * actions and masks, although RESERVED_SIGNALS are never really blocked: a gate may need one.
 */
#ifndef LIBC_HOOKS_SIGNALS_H
#define LIBC_HOOKS_SIGNALS_H

#include "rtld/core/thread.h"

#define RESERVED_SIGNALS (signal_bit(TRAP_SIGNAL) | signal_bit(SIGSYS) | signals_for_reports)

/* Faults that a protection causes. The kernel would answer a blocked one by killing, unreported. */
extern uint64_t signals_for_reports;
extern bool signals_expect_traps; /* Some gate is entered by TRAP_SIGNAL. */

/* By signal number. An action counts only while the kernel has our handler for that signal. */
struct signal_actions {
    struct kernel_sigaction of[SIGNAL_COUNT + 1];
    uint32_t installers[SIGNAL_COUNT + 1]; /* The role that set each action (rtld/core/rights.h). */
};

struct delivery {
    void (*handler)(int, siginfo_t *, void *);
    int number;
    siginfo_t *info;
    ucontext_t *interrupted;
    ucontext_t *shown; /* What the handler is given: with protection keys, a copy. */
    uintptr_t sp;      /* Where the program had its stack pointer. */
    /* With protection keys: */
    uintptr_t *anchor; /* A word above the copy, for a floating context. */
    uint64_t mask;     /* The handler's. */
    uint32_t writer;   /* A role that may write there. */
    bool was_inside;   /* The signal has interrupted the runtime's C code. */
};

void signals_start(void);
/* Installs our handler for the signals that the runtime needs, as after the kernel's reset. */
void signals_install_own(struct thread *thread);

long hook_sigaction(const struct registers *registers);
long hook_sigprocmask(const struct registers *registers);
/* rt_sigprocmask, as the program sees it. */
long signals_set_mask(struct thread *thread, int how, const uint64_t *set, uint64_t *previous);

/* A new program inherits the real mask, and whether a signal is ignored. The second undoes that. */
void signals_before_exec(const struct thread *thread);
void signals_take_over(struct thread *thread);

/* For the handler: what SA_RESETHAND does, in the cases where the kernel must not. */
void signals_reset_if_asked(struct thread *thread, int number);

void signal_handler(int number, siginfo_t *info, void *context);
/*
 * Its work, for a signal that neither the keys nor the system-call filter have raised. Returns
 * false if the program's handler has sent the interrupted code elsewhere.
 */
bool signal_dispatch(int number, siginfo_t *info, ucontext_t *context, bool was_inside);
/* The handler that the kernel is given: signal_handler, or with protection keys their entry. */
uintptr_t signal_entry(void);

#endif
