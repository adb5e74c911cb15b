#include "rtld/heap/space.h"

#include "rtld/keys/regions.h"

bool space_has_guards;
size_t space_limit;

void space_start_using(void)
{
    space_start = set_aside_start();
    space_has_guards = sys_has_shared_guards();
}

bool space_open(uintptr_t start, size_t size)
{
    return sys(mprotect, start, size, PROT_READ | PROT_WRITE) == 0;
}

bool space_vacate(uintptr_t start, size_t size)
{
    regions_forget(start, size);
    return sys(munmap, start, size) == 0;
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
                            : space_open(start, size);
}
