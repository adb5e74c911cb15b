/* mimalloc's own entry points, but for those that name a heap or an arena. */
#include "rtld/allocators/common.h"

#define VERSION 200

ALSO(cfree, release);
ALSO(vfree, release);
ALSO(mi_free, release);
ALSO(mi_cfree, release);
ALSO(mi_free_size, release);
ALSO(mi_free_aligned, release);
ALSO(mi_free_size_aligned, release);
ALSO(malloc_size, size_of);
ALSO(mi_usable_size, size_of);
ALSO(mi_malloc_size, size_of);
ALSO(mi_malloc_usable_size, size_of);
ALSO(malloc_good_size, same_size);
ALSO(mi_good_size, same_size);
ALSO(mi_malloc_good_size, same_size);

/* No block can have the size that an overflow gives. */
static size_t product(size_t count, size_t each)
{
    size_t size;
    return __builtin_mul_overflow(count, each, &size) ? SIZE_MAX : size;
}

void *mi_malloc(size_t size)
{
    return malloc(size);
}
ALSO(mi_zalloc, mi_malloc);
ALSO(mi_malloc_small, mi_malloc);
ALSO(mi_zalloc_small, mi_malloc);
ALSO(mi_new_nothrow, mi_malloc);

void *mi_calloc(size_t count, size_t each)
{
    return calloc(count, each);
}
ALSO(mi_mallocn, mi_calloc);

void *mi_realloc_aligned(void *block, size_t size, size_t alignment)
{
    return alignment && !(alignment & (alignment - 1)) ? resize(block, size, alignment) : NULL;
}
ALSO(mi_rezalloc_aligned, mi_realloc_aligned);

void *mi_recalloc_aligned(void *block, size_t count, size_t each, size_t alignment)
{
    return mi_realloc_aligned(block, product(count, each), alignment);
}
ALSO(mi_aligned_recalloc, mi_recalloc_aligned);

void *mi_malloc_aligned(size_t size, size_t alignment)
{
    return mi_realloc_aligned(NULL, size, alignment);
}
ALSO(mi_zalloc_aligned, mi_malloc_aligned);
ALSO(mi_new_aligned_nothrow, mi_malloc_aligned);

void *mi_calloc_aligned(size_t count, size_t each, size_t alignment)
{
    return mi_realloc_aligned(NULL, product(count, each), alignment);
}

void *mi_memalign(size_t alignment, size_t size)
{
    return mi_realloc_aligned(NULL, size, alignment);
}
ALSO(mi_aligned_alloc, mi_memalign);
ALSO(_aligned_malloc, mi_memalign); // NOLINT(bugprone-reserved-identifier): mimalloc's name

int mi_posix_memalign(void **result, size_t alignment, size_t size)
{
    return posix_memalign(result, alignment, size);
}

void *mi_valloc(size_t size)
{
    return valloc(size);
}

void *mi_pvalloc(size_t size)
{
    return pvalloc(size);
}

void *mi_realloc(void *block, size_t size)
{
    return resize(block, size, USUAL_ALIGNMENT);
}
ALSO(mi_rezalloc, mi_realloc);

void *mi_reallocn(void *block, size_t count, size_t each)
{
    return resize(block, product(count, each), USUAL_ALIGNMENT);
}
ALSO(mi_recalloc, mi_reallocn);
ALSO(mi_reallocarray, mi_reallocn);

void *mi_reallocf(void *block, size_t size)
{
    void *moved = resize(block, size, USUAL_ALIGNMENT);
    if (!moved)
        free(block);
    return moved;
}
ALSO(reallocf, mi_reallocf);

int mi_reallocarr(void **block, size_t count, size_t each)
{
    void *moved = block ? mi_reallocn(*block, count, each) : NULL;
    if (moved)
        *block = moved;
    return moved ? 0 : block ? ENOMEM : EINVAL;
}
ALSO(reallocarr, mi_reallocarr);

void *mi_expand(void *block, size_t size)
{
    return size <= malloc_usable_size(block) ? block : NULL;
}
ALSO(mi__expand, mi_expand);

char *mi_strdup(const char *text)
{
    return text ? strdup(text) : NULL;
}

char *mi_strndup(const char *text, size_t most)
{
    return text ? strndup(text, most) : NULL;
}

char *mi_realpath(const char *path, char *resolved)
{
    return realpath(path, resolved);
}

void *mi_new(size_t size)
{
    return resize_or_throw(NULL, size, USUAL_ALIGNMENT);
}

void *mi_new_n(size_t count, size_t each)
{
    return resize_or_throw(NULL, product(count, each), USUAL_ALIGNMENT);
}

void *mi_new_aligned(size_t size, size_t alignment)
{
    return resize_or_throw(NULL, size, alignment);
}

void *mi_new_realloc(void *block, size_t size)
{
    return resize_or_throw(block, size, USUAL_ALIGNMENT);
}

void *mi_new_reallocn(void *block, size_t count, size_t each)
{
    return resize_or_throw(block, product(count, each), USUAL_ALIGNMENT);
}

int mi_version(void)
{
    return VERSION;
}

/* There are no statistics, options or caches. Where these have a result, it is 0. */
static long do_nothing(void)
{
    return 0;
}
ALSO(mi_collect, do_nothing);
ALSO(mi_is_redirected, do_nothing);
ALSO(mi_process_init, do_nothing);
ALSO(mi_thread_init, do_nothing);
ALSO(mi_thread_done, do_nothing);
ALSO(mi_option_get, do_nothing);
ALSO(mi_option_is_enabled, do_nothing);
ALSO(mi_option_enable, do_nothing);
ALSO(mi_option_disable, do_nothing);
ALSO(mi_option_set, do_nothing);
ALSO(mi_option_set_default, do_nothing);
ALSO(mi_option_set_enabled, do_nothing);
ALSO(mi_option_set_enabled_default, do_nothing);
ALSO(mi_register_error, do_nothing);
ALSO(mi_register_output, do_nothing);
ALSO(mi_stats_merge, do_nothing);
ALSO(mi_stats_reset, do_nothing);
ALSO(mi_stats_print, do_nothing);
ALSO(mi_stats_print_out, do_nothing);
ALSO(mi_thread_stats_print_out, do_nothing);
ALSO(mi_debug_show_arenas, do_nothing);
