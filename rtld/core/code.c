#include "rtld/core/code.h"

#include <string.h>

#include "rtld/core/shortage.h"

/* The kernel writes a process's own pages for it whatever their protection, as for a debugger. */
static bool replace_through_proc(uintptr_t start, size_t size, int protection)
{
    int fd = sys_open("/proc/thread-self/mem", O_WRONLY);
    if (fd < 0)
        return false;
    void *copy = sys_map(0, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bool is_done = copy && sys(pwrite64, fd, start, size, copy) == (long)size &&
                   sys(mremap, copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) >= 0;
    if (copy && !is_done)
        sys(munmap, copy, size);
    sys(close, fd);
    return is_done;
}

/* For a process that has changed its user, or has no /proc. Filters often kill for this way. */
static bool replace_by_file(uintptr_t start, size_t size, int protection)
{
    /* Writing past this limit would raise a signal. */
    long fd = size > sys_limit(RLIMIT_FSIZE)
                  ? -EFBIG
                  : sys(memfd_create, "cloison-code", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0)
        return false;
    bool is_done = sys(pwrite64, fd, start, size, 0) == (long)size &&
                   sys(fcntl, fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_SHRINK) == 0 &&
                   sys_map(start, size, protection, MAP_PRIVATE | MAP_FIXED, (int)fd, 0);
    sys(close, fd);
    return is_done;
}

bool code_finish(uintptr_t start, size_t size, int protection)
{
    long error = sys(mprotect, start, size, protection);
    return !error || (error != -ENOMEM && (replace_through_proc(start, size, protection) ||
                                           replace_by_file(start, size, protection)));
}

uint8_t *code_copy(uintptr_t start, size_t size)
{
    uint8_t *copy = sys_allocate(size);
    if (!copy)
        refuse("cannot change the gates: %s", shortage_cause());
    return memcpy(copy, (void *)start, size);
}

void code_replace(uintptr_t start, uint8_t *copy, size_t size, int more_protection)
{
    if (!code_finish((uintptr_t)copy, size, PROT_READ | PROT_EXEC | more_protection) ||
        sys(mremap, copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) < 0)
        refuse("cannot change the gates: %s", shortage_cause());
}
