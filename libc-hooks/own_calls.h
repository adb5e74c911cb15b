/* The runtime's system calls that pass a filter of the program's (libc-hooks/seccomp.c). */
#ifndef LIBC_HOOKS_OWN_CALLS_H
#define LIBC_HOOKS_OWN_CALLS_H

#include <linux/filter.h>

/* The most that own_calls_admit writes. */
#define OWN_CALLS_STEPS 768

/* Writes steps that allow those calls, and go on past their end for any other. Returns that end. */
struct sock_filter *own_calls_admit(struct sock_filter *next);

#endif
