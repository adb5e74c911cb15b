/* The loader keeps the heap, where no compartment can reach its records. */
#include <cheriintrin.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "purecap/musl/loader.h"

static void *checked(void *block)
{
    if (!block)
        errno = ENOMEM;
    return block;
}

void *malloc(size_t size)
{
    return checked(loader_allocate(1, size));
}

void *calloc(size_t count, size_t size)
{
    return checked(loader_allocate(count, size));
}

void *realloc(void *block, size_t size)
{
    return checked(loader_reallocate(block, size));
}

void free(void *block)
{
    if (block)
        loader_free(block);
}

/* A block is aligned to its size, rounded up to a power of two. */
void *aligned_alloc(size_t alignment, size_t size)
{
    if (alignment == 0 || (alignment & (alignment - 1))) {
        errno = EINVAL;
        return NULL;
    }
    void *block = malloc(size > alignment / 2 ? size : alignment / 2 + 1);
    if (cheri_address_get(block) % alignment == 0)
        return block;
    free(block);
    return checked(NULL);
}

/* There is no MMU. */
void *__mmap(void *start, size_t size, int protection, int flags, int descriptor, off_t offset)
{
    errno = ENOSYS;
    return MAP_FAILED;
}

weak_alias(__mmap, mmap);

size_t malloc_usable_size(void *block)
{
    return block ? cheri_length_get(block) : 0;
}

weak_alias(malloc, __libc_malloc);
weak_alias(calloc, __libc_calloc);
weak_alias(free, __libc_free);
