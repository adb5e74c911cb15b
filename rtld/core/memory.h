#ifndef CORE_MEMORY_H
#define CORE_MEMORY_H

#include "base/sys.h"

/* The protection key that guarded compartments cannot use at all. */
extern int hidden_key;
/* Every role can write it. That is key 0, unless some compartment is caged. */
extern int open_key;

/* pkey_mprotect, or a refusal. */
void memory_set_key(uintptr_t low, uintptr_t high, int protection, int key);
/* These two give pages the trusted key and the hidden one, if keys are in use. */
void memory_trust(uintptr_t start, size_t size);
void memory_hide(uintptr_t start, size_t size);
void memory_open_to_all(uintptr_t start, size_t size);
/*
 * munmap, for an object or its gates. The runtime and libc may still act on what they have found
 * there, so if there are cages the addresses stay taken, lest one map its own bytes at them.
 */
long memory_retire(uintptr_t start, size_t size);

/* Makes pages fault, without a mapping of their own if the kernel can. */
bool memory_install_guard(uintptr_t start, size_t size);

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

static inline bool memory_range_is_readable(const void *start, size_t size)
{
    uintptr_t at = (uintptr_t)start;
    while (at - (uintptr_t)start < size && memory_is_readable(at))
        at = align_up(at + 1, PAGE_BYTES);
    return at - (uintptr_t)start >= size;
}

#endif
