#include "tests/support/harness.h"

bool two_owns(const void *block);

#if IN_TWO
static _Alignas(16) char arena[16 * MIB];
static size_t used;

bool two_owns(const void *block)
{
    return (uintptr_t)block - (uintptr_t)arena < sizeof arena;
}

void *malloc(size_t size)
{
    size_t start = __atomic_fetch_add(&used, (size + 15) & -16, __ATOMIC_RELAXED);
    return start + size <= sizeof arena ? arena + start : NULL;
}

// The arena is never reused, so its blocks are zero and nothing needs freeing.
void *calloc(size_t count, size_t size)
{
    return malloc(count * size);
}

void free(void *block)
{
    CHECK(!block || two_owns(block));
}

void *realloc(void *block, size_t size)
{
    CHECK(!block || two_owns(block));
    void *moved = malloc(size);
    return block && moved ? memmove(moved, block, size) : moved;
}
#endif

#if IN_MAIN
int main(void)
{
    char *own = malloc(10), *copy = strdup("copy");
    CHECK(own && copy);
    *own = 0;
    CHECK(two_owns(own) && two_owns(copy));
    free(own);
    free(copy);
    CHECK(join_thread(start_thread(twice, 2)) == 4);
    CHECK(dlopen("libm.so.6", RTLD_NOW));
    puts("done");
}
#endif
