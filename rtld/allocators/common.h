/*
 * What the stand-ins share. They count on the protected heap: every new byte is zero, and a block's
 * usable size is the size that was asked for.
 */
#ifndef ALLOCATORS_COMMON_H
#define ALLOCATORS_COMMON_H

#include <errno.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define USUAL_ALIGNMENT 16

/* Another name for a function, which ignores any further arguments that its callers pass. */
#define ALSO(name, function) extern __typeof__(function)(name) __attribute__((alias(#function)))

typedef void new_handler(void);
new_handler *current_new_handler(void) __asm__("_ZSt15get_new_handlerv");
_Noreturn void throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv");

/* The next three exist to be given other names. */
static inline void release(void *block)
{
    free(block);
}

static inline size_t size_of(void *block)
{
    return malloc_usable_size(block);
}

static inline size_t same_size(size_t size)
{
    return size;
}

/* Unlike realloc, it takes a size of 0 for a block like any other. */
static inline void *resize(void *block, size_t size, size_t alignment)
{
    if (alignment <= USUAL_ALIGNMENT && size)
        return realloc(block, size);
    void *moved = memalign(alignment, size);
    if (moved && block) {
        size_t before = malloc_usable_size(block);
        memcpy(moved, block, before < size ? before : size);
        free(block);
    }
    return moved;
}

/* As C++'s new does. It cannot call that, which a program may have defined by way of this. */
static inline void *resize_or_throw(void *block, size_t size, size_t alignment)
{
    void *moved;
    while (!(moved = resize(block, size, alignment))) {
        new_handler *handler = current_new_handler();
        if (!handler)
            throw_bad_alloc();
        handler();
    }
    return moved;
}

#endif
