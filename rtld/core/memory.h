#ifndef CORE_MEMORY_H
#define CORE_MEMORY_H

#include "base/sys.h"

/* What memory_keep has taken from the kernel, for tools. */
extern struct kept_block {
    struct kept_block *next;
    size_t size;
} * kept_blocks;

/* Zeroed, and never freed. Only for code that runs under the loader's lock. */
void *memory_keep(size_t size);
const char *memory_keep_text(const char *text);

/* The kernel reads a new signal mask before it looks at what to do with it. */
static inline bool memory_is_readable(uintptr_t address)
{
    return address && sys(rt_sigprocmask, -1, align_down(address, sizeof(uint64_t)), NULL,
                          sizeof(uint64_t)) != -EFAULT;
}

#endif
