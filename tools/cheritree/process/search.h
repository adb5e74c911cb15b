/* Finds the function of --at among the objects of a process. */
#ifndef CHERITREE_SEARCH_H
#define CHERITREE_SEARCH_H

#include "tools/cheritree/process/runtime.h"

/* One breakpoint is needed for the runtime's announcements. */
#define MOST_SITES (BREAKPOINT_COUNT - 1)

struct findings {
    uint64_t sites[MOST_SITES]; /* Where to stop; 0 for none. */
    bool has_resolver;          /* The name is an IFUNC's. */
    bool may_load; /* More code may come: an object imports dlopen, execve or the like. */
};

struct findings search_function(struct runtime *runtime, const char *wanted);

#endif
