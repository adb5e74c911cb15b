/*
 * A library to preload. It leaves glibc's allocator in place, and adds to each free the system call
 * that a colored block needs. It prints the process's time, without that of preparing the pages.
 */
#include <sys/mman.h>

#include "base/sys.h"
#include "bench/driver.h"

#define RUN_BYTES (512 * PAGE_BYTES)

// NOLINTNEXTLINE(bugprone-reserved-identifier): glibc's name for its own
void __libc_free(void *block);

static char *pages;
static size_t next;
static uint64_t preparing;

static void prepare(void)
{
    uint64_t start = processor_nanoseconds();
    if (!pages)
        pages = mmap(NULL, RUN_BYTES, PROT_NONE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    mprotect(pages, RUN_BYTES, PROT_READ | PROT_WRITE);
    madvise(pages, RUN_BYTES, MADVISE_GUARD_REMOVE);
    madvise(pages, RUN_BYTES, MADV_POPULATE_READ);
    preparing += processor_nanoseconds() - start;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
void free(void *block)
{
    if (!block)
        return;
    __libc_free(block);
    if (!next)
        prepare();
    if (madvise(pages + next, PAGE_BYTES, MADVISE_GUARD_INSTALL) != 0)
        mprotect(pages + next, PAGE_BYTES, PROT_NONE);
    next = (next + PAGE_BYTES) % RUN_BYTES;
}

static __attribute__((destructor)) void print_time(void)
{
    print_time_of_each(processor_nanoseconds() - preparing, 1);
}
