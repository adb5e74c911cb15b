#include "rtld/core/memory.h"

#include <string.h>

#include "rtld/core/rights.h"
#include "rtld/core/shortage.h"

#define BLOCK_BYTES (256 * 1024UL)

int hidden_key, open_key;
struct kept_block *kept_blocks;

void memory_set_key(uintptr_t low, uintptr_t high, int protection, int key)
{
    long error = sys(pkey_mprotect, low, high - low, protection, key);
    /*
     * A seccomp filter may forbid that for code. If no page can become executable at all, this one
     * has been code since it was mapped, and stays as readable as an object's.
     */
    if (error && error != -ENOMEM && (protection & PROT_EXEC)) {
        if (sys(mprotect, low, high - low, protection) == 0)
            error = sys(pkey_mprotect, low, high - low, protection & ~PROT_EXEC, key)
                        ?: sys(mprotect, low, high - low, protection);
        else if (!(protection & PROT_WRITE) && !keys_guard_everyone)
            error = 0;
    }
    if (error)
        refuse("cannot protect the memory at 0x%lx: %s", low, shortage_cause());
}

void memory_trust(uintptr_t start, size_t size)
{
    if (keys_are_on)
        memory_set_key(align_down(start, PAGE_BYTES), align_up(start + size, PAGE_BYTES),
                       PROT_READ | PROT_WRITE, trusted_key);
}

void memory_hide(uintptr_t start, size_t size)
{
    if (keys_are_on)
        memory_set_key(start, start + size, PROT_READ | PROT_WRITE, hidden_key);
}

void memory_open_to_all(uintptr_t start, size_t size)
{
    memory_set_key(start, align_up(start + size, PAGE_BYTES), PROT_READ | PROT_WRITE, open_key);
}

void *memory_keep(size_t size)
{
    static char *next;
    static size_t left;
    size = align_up(size, sizeof(uint64_t));
    if (size > left) {
        left = align_up(sizeof *kept_blocks + size, BLOCK_BYTES);
        struct kept_block *block = sys_allocate(left);
        if (!block)
            refuse("%s", shortage_cause());
        *block = (struct kept_block){kept_blocks, left};
        kept_blocks = block;
        next = (char *)(block + 1);
        left -= sizeof *block;
    }
    left -= size;
    next += size;
    return next - size;
}

const char *memory_keep_text(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(memory_keep(size), text, size);
}

long memory_retire(uintptr_t start, size_t size)
{
    if (!keys_have_cages)
        return sys(munmap, start, size);
    long result = sys(mmap, start, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    return result < 0 ? result : 0;
}

bool memory_install_guard(uintptr_t start, size_t size)
{
    return sys(madvise, start, size, MADVISE_GUARD_INSTALL) == 0 ||
           sys(mprotect, start, size, PROT_NONE) == 0;
}
