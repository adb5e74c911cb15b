#include "rtld/heap/space.h"

#include "rtld/core/memory.h"
#include "rtld/keys/regions.h"

#define RESERVED (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

bool space_has_guards;

static bool kernel_has_guards(void)
{
    void *page = sys_map(0, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    bool has_guards = page && sys(madvise, page, PAGE_BYTES, MADVISE_GUARD_INSTALL) == 0;
    if (page)
        sys(munmap, page, PAGE_BYTES);
    return has_guards;
}

void space_reserve(void)
{
    uintptr_t start = (uintptr_t)sys_map(0, SPACE_BYTES + ZONE_BYTES, PROT_NONE, RESERVED, -1, 0);
    if (!start)
        refuse("--heap: cannot reserve %lu GiB of addresses; is there a limit (ulimit -v)?",
               (SPACE_BYTES + ZONE_BYTES) >> 30);
    /* A debugger would write all of it to a core file. */
    sys(madvise, start, SPACE_BYTES + ZONE_BYTES, MADV_DONTDUMP);
    memory_trust(start, SPACE_BYTES + ZONE_BYTES, PROT_NONE);
    space_start = align_up(start, ZONE_BYTES);
    space_has_guards = kernel_has_guards();
}

bool space_commit(uintptr_t start, size_t size)
{
    sys(madvise, start, size, MADV_DODUMP);
    return sys(mprotect, start, size, PROT_READ | PROT_WRITE) == 0;
}

bool space_vacate(uintptr_t start, size_t size)
{
    regions_forget(start, size);
    if (!sys_map(start, size, PROT_NONE, RESERVED | MAP_FIXED, -1, 0))
        return false;
    sys(madvise, start, size, MADV_DONTDUMP);
    memory_trust(start, size, PROT_NONE);
    return true;
}

bool space_retract(uintptr_t start, size_t size)
{
    if (!space_has_guards)
        return sys(mprotect, start, size, PROT_NONE) == 0;
    /* A locked page takes no guard. */
    return sys(madvise, start, size, MADVISE_GUARD_INSTALL) == 0 ||
           (sys(munlock, start, size) == 0 &&
            sys(madvise, start, size, MADVISE_GUARD_INSTALL) == 0);
}

bool space_restore(uintptr_t start, size_t size)
{
    return space_has_guards ? sys(madvise, start, size, MADVISE_GUARD_REMOVE) == 0
                            : space_commit(start, size);
}
