#include "tools/cloison-helper/memory.h"

#include <malloc.h>
#include <stdlib.h>

#include "base/sys.h"

#define SMALLEST_FOR_HUGE_PAGES (1024 * 1024UL)
#define HEAP_BYTES_PER_BYTE 8
#define HEAP_BYTES_FOR_FORMS (64 * 1024 * 1024UL)

void memory_expect(size_t object_size)
{
    /* What is freed serves again, and does not go back to the kernel. */
    mallopt(M_TRIM_THRESHOLD, -1);
    mallopt(M_MMAP_MAX, 0);
    size_t size = object_size * HEAP_BYTES_PER_BYTE + HEAP_BYTES_FOR_FORMS;
    void *heap = object_size < SMALLEST_FOR_HUGE_PAGES ? NULL : malloc(size);
    if (heap)
        madvise((void *)align_up((uintptr_t)heap, PAGE_BYTES), size - PAGE_BYTES, MADV_HUGEPAGE);
    free(heap);
}
