/* tcmalloc's own entry points for C. */
#include "rtld/allocators/common.h"

ALSO(cfree, release);
ALSO(tc_free, release);
ALSO(tc_cfree, release);
ALSO(tc_free_sized, release);
ALSO(tc_delete, release);
ALSO(tc_delete_sized, release);
ALSO(tc_delete_nothrow, release);
ALSO(tc_delete_aligned, release);
ALSO(tc_delete_sized_aligned, release);
ALSO(tc_delete_aligned_nothrow, release);
ALSO(tc_deletearray, release);
ALSO(tc_deletearray_sized, release);
ALSO(tc_deletearray_nothrow, release);
ALSO(tc_deletearray_aligned, release);
ALSO(tc_deletearray_sized_aligned, release);
ALSO(tc_deletearray_aligned_nothrow, release);
ALSO(malloc_size, size_of);
ALSO(tc_malloc_size, size_of);
ALSO(MallocExtension_GetAllocatedSize, size_of);
ALSO(nallocx, same_size);
ALSO(tc_nallocx, same_size);
ALSO(MallocExtension_GetEstimatedAllocatedSize, same_size);

void *tc_malloc(size_t size)
{
    return malloc(size);
}
ALSO(tc_malloc_skip_new_handler, tc_malloc);
ALSO(tc_new_nothrow, tc_malloc);
ALSO(tc_newarray_nothrow, tc_malloc);

void *tc_calloc(size_t count, size_t each)
{
    return calloc(count, each);
}

void *tc_realloc(void *block, size_t size)
{
    return realloc(block, size);
}

void *tc_memalign(size_t alignment, size_t size)
{
    return memalign(alignment, size);
}

int tc_posix_memalign(void **result, size_t alignment, size_t size)
{
    return posix_memalign(result, alignment, size);
}

void *tc_valloc(size_t size)
{
    return valloc(size);
}

void *tc_pvalloc(size_t size)
{
    return pvalloc(size);
}

void *tc_new(size_t size)
{
    return resize_or_throw(NULL, size, USUAL_ALIGNMENT);
}
ALSO(tc_newarray, tc_new);

void *tc_new_aligned(size_t size, size_t alignment)
{
    return resize_or_throw(NULL, size, alignment);
}
ALSO(tc_newarray_aligned, tc_new_aligned);

void *tc_new_aligned_nothrow(size_t size, size_t alignment)
{
    return memalign(alignment, size);
}
ALSO(tc_newarray_aligned_nothrow, tc_new_aligned_nothrow);

const char *tc_version(int *major, int *minor, const char **patch)
{
    if (major)
        *major = 2;
    if (minor)
        *minor = 0;
    if (patch)
        *patch = "";
    return "Cloison's stand-in for gperftools 2";
}

void MallocExtension_GetStats(char *text, int size)
{
    if (size > 0)
        *text = '\0';
}

/* There are no statistics, settings or caches. Where these have a result, 0 says so. */
static size_t do_nothing(void)
{
    return 0;
}
ALSO(tc_mallopt, do_nothing);
ALSO(tc_malloc_stats, do_nothing);
ALSO(tc_query_new_mode, do_nothing);
ALSO(MallocExtension_GetNumericProperty, do_nothing);
ALSO(MallocExtension_SetNumericProperty, do_nothing);
ALSO(MallocExtension_GetThreadCacheSize, do_nothing);
ALSO(MallocExtension_GetOwnership, do_nothing);
ALSO(MallocExtension_MarkThreadBusy, do_nothing);
ALSO(MallocExtension_MarkThreadIdle, do_nothing);
ALSO(MallocExtension_MarkThreadTemporarilyIdle, do_nothing);
ALSO(MallocExtension_ReleaseFreeMemory, do_nothing);
ALSO(MallocExtension_ReleaseToSystem, do_nothing);
