/* Finds the system-call instructions that may make one of HOOKED_SYSCALLS. */
#ifndef ARCH_REWRITE_SYSCALLS_H
#define ARCH_REWRITE_SYSCALLS_H

#include "rewrite/decode.h"

/* `function` is NULL outside the unwind table, where the bytes may not be code at all. */
void syscalls_scan(struct survey *survey, struct extent extent, const struct function *function);

#endif
