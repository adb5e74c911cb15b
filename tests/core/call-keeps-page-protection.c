#include "tests/support/harness.h"

#include <link.h>

#if IN_MAIN
static void check_not_writable(uintptr_t start, uintptr_t end)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps);
    char line[4096];
    while (fgets(line, sizeof line, maps)) {
        char *rest;
        uintptr_t low = strtoul(line, &rest, 16);
        uintptr_t high = strtoul(rest + 1, &rest, 16);
        bool writable = rest[2] == 'w', executable = rest[3] == 'x';
        CHECK(!(writable && executable));
        CHECK(!(writable && low < end && high > start));
    }
    fclose(maps);
}

static int check_object(struct dl_phdr_info *object, UNUSED size_t size, UNUSED void *data)
{
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        uintptr_t end = start + segment->p_memsz;
        if (segment->p_type == PT_GNU_RELRO)
            check_not_writable(start & -4096, end & -4096);
        else if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W))
            check_not_writable(start, end);
    }
    return 0;
}

int main(void)
{
    CHECK(through_both(twice, 4) == 8);
    return dl_iterate_phdr(check_object, NULL);
}
#endif
