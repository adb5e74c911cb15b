/* ./main ROUTE: libone maps memory whose length or place the kernel chooses. */
#include <sys/shm.h>

#include "tests/support/harness.h"

#define PAGE 4096
#define HUGE_PAGE (2 * MIB)
#define USABLE (PROT_READ | PROT_WRITE)
// Nothing touches these pages, so the machine needs no pool of them.
#define HUGE_ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB | MAP_NORESERVE)

bool one_try(const char *route, char *own, char *freed);
char *one_reserve(void);

#if IN_ONE
char *one_reserve(void)
{
    char *start = mmap(NULL, 2 * HUGE_PAGE, USABLE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start + -(uintptr_t)start % HUGE_PAGE;
}

static char *map_huge(char *place, size_t size, bool is_file)
{
    int fixed = place ? MAP_FIXED : 0, fd = memfd_create("huge", MFD_HUGETLB);
    return mmap(place, size, USABLE,
                fixed | (is_file ? MAP_SHARED | MAP_NORESERVE : HUGE_ANONYMOUS), is_file ? fd : -1,
                0);
}

// Each mapping must be the library's own to its real end.
static bool use_whole_pages(void)
{
    for (int is_file = 0; is_file <= 1; is_file++) {
        char *pages = map_huge(NULL, 3 * MIB, is_file);
        CHECK(pages != MAP_FAILED && mprotect(pages, 4 * MIB, PROT_READ) == 0);
        CHECK(munmap(pages, 3 * MIB) != 0 && errno == EINVAL);
        char *moved = mremap(pages, 3 * MIB, 3 * MIB, MREMAP_MAYMOVE | MREMAP_FIXED,
                             map_huge(NULL, 4 * MIB, false));
        CHECK(munmap(moved == MAP_FAILED ? pages : moved, 4 * MIB) == 0);
    }
    // Not every user may make such a segment.
    int segment = shmget(IPC_PRIVATE, 3 * MIB, SHM_HUGETLB | SHM_NORESERVE | 0600);
    char *attached = shmat(segment, NULL, 0);
    shmctl(segment, IPC_RMID, NULL);
    return segment < 0 || (mprotect(attached, 4 * MIB, PROT_READ) == 0 && shmdt(attached) == 0);
}

bool one_try(const char *route, char *own, char *freed)
{
    const int plain = MAP_PRIVATE | MAP_ANONYMOUS;
    if (strcmp(route, "anonymous") == 0 || strcmp(route, "file") == 0)
        return map_huge(own, PAGE, *route == 'f') == own;
    if (strcmp(route, "moved") == 0)
        return mremap(map_huge(NULL, PAGE, false), PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, own);
    if (strcmp(route, "freed") == 0)
        return mmap(freed, PAGE, USABLE, plain | MAP_FIXED, -1, 0) == freed;
    if (strcmp(route, "empty") == 0)
        return munmap(NULL, 0) != 0 && munmap(own + PAGE, 0) != 0 && errno == EINVAL;
    if (strcmp(route, "hint") == 0)
        return mmap(freed, PAGE, USABLE, plain, -1, 0) != freed &&
               mmap(freed, PAGE, USABLE, plain | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED;
    return use_whole_pages();
}
#endif

#if IN_MAIN
int main(UNUSED int count, char **arguments)
{
    // The first page of this huge one is the library's, and the second becomes the program's.
    char *own = one_reserve();
    munmap(own + PAGE, PAGE);
    CHECK(mmap(own + PAGE, PAGE, USABLE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
          own + PAGE);
    char *block = malloc(4 * MIB);
    volatile uintptr_t freed = (uintptr_t)block / PAGE * PAGE;
    free(block);
    puts(one_try(arguments[1], own, (char *)freed) ? "reached" : "failed");
}
#endif
