/* Follows a thread's calls: by unwind tables within a stack and by the Trusted Stack between. */
#ifndef STACKS_UNWIND_H
#define STACKS_UNWIND_H

#include "tools/cloison-helper/stacks/process.h"

/*
 * Calls `visit` for each frame of the program's, from the newest, until it returns false. It is
 * given an address within the instruction that was running.
 */
void unwind_thread(struct process *process, bool (*visit)(struct process *, uint64_t pc));

#endif
