#include "tools/cheritree/large.h"

#include <sys/mman.h>

#include "base/sys.h"
#include "base/text.h"

#define HUGE_PAGE_BYTES (2UL << 20)
#define GROWTH 32
#define FIRST_CAPACITY 65536

static size_t rounded(size_t size)
{
    return align_up(size ? size : 1, HUGE_PAGE_BYTES);
}

void *large_allocate(size_t size)
{
    void *memory = mmap(NULL, rounded(size), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        refuse("out of memory");
    if (size >= HUGE_PAGE_BYTES)
        madvise(memory, rounded(size), MADV_HUGEPAGE);
    return memory;
}

void large_free(void *memory, size_t size)
{
    munmap(memory, rounded(size));
}

/* Untouched pages cost no memory, so the array grows rarely and in large steps. */
void *large_grow(void *items, size_t *capacity, size_t item_size)
{
    size_t old_size = *capacity * item_size;
    *capacity = *capacity ? *capacity * GROWTH : FIRST_CAPACITY;
    if (!items)
        return large_allocate(*capacity * item_size);
    items = mremap(items, rounded(old_size), rounded(*capacity * item_size), MREMAP_MAYMOVE);
    if (items == MAP_FAILED)
        refuse("out of memory");
    return items;
}
