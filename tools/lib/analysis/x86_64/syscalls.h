/* Finds the system-call instructions that may make one of HOOKED_SYSCALLS. */
#ifndef ANALYSIS_X86_64_SYSCALLS_H
#define ANALYSIS_X86_64_SYSCALLS_H

#include "tools/lib/analysis/x86_64/decode.h"

/* `function` is NULL outside the unwind table, where the bytes may not be code at all. */
void syscalls_scan(struct survey *survey, struct extent extent, const struct function *function);

#endif
