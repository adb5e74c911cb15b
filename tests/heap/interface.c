#include "tests/heap/churn.h"

#include <malloc.h>

static size_t random_size(void)
{
    return (size_t)random() % (2UL << random() % (random() % 16 ? 13 : 19));
}

// Blocks arrive zeroed, have their exact size, keep their contents and never overlap.
static void random_operations(void)
{
    static struct {
        char *bytes;
        size_t size;
    } blocks[500];
    for (int step = 0; step < 20000; step++) {
        long i = random() % COUNT(blocks);
        size_t size = random_size(), alignment = 16, kept = 0;
        CHECK(is_filled(blocks[i].bytes, (int)i | 1, blocks[i].size));
        if (step % 3) {
            free(blocks[i].bytes);
            alignment = step % 7 ? 16 : 16UL << random() % 12;
            blocks[i].bytes = step % 7 ? malloc(size) : memalign(alignment, size);
        } else {
            size = (step % 2 ? size : blocks[i].size * (size_t)(80 + random() % 40) / 100) + 1;
            kept = size < blocks[i].size ? size : blocks[i].size;
            blocks[i].bytes = realloc(blocks[i].bytes, size);
        }
        char *bytes = blocks[i].bytes;
        CHECK(bytes && (uintptr_t)bytes % alignment == 0 && malloc_usable_size(bytes) == size);
        CHECK(is_filled(bytes, (int)i | 1, kept) && is_filled(bytes + kept, 0, size - kept));
        memset(bytes, (int)i | 1, blocks[i].size = size);
    }
}

#define FAILS(call, error) CHECK((errno = 0, !(call)) && errno == (error))

static void edges(void)
{
    volatile size_t huge = SIZE_MAX;
    void *block = malloc(0), *other = malloc(0);
    CHECK(block && other && block != other && malloc_usable_size(NULL) == 0);
    FAILS(malloc(huge), ENOMEM);
    FAILS(malloc(huge / 4096), ENOMEM);
    FAILS(calloc(huge / 2 + 2, 2), ENOMEM);
    FAILS(realloc(block, huge), ENOMEM);
    FAILS(reallocarray(block, huge / 2 + 2, 2), ENOMEM);
    FAILS(pvalloc(huge), ENOMEM);
    FAILS(memalign(huge, 1), EINVAL);
    FAILS(realloc(other, 0), 0);
    CHECK(posix_memalign(&other, 24, 1) == EINVAL && posix_memalign(&other, 4, 1) == EINVAL);
    CHECK(posix_memalign(&other, 64, huge) == ENOMEM);
    CHECK(posix_memalign(&other, 64 * MIB, 1) == 0 && (uintptr_t)other % (64 * MIB) == 0);
    CHECK((uintptr_t)aligned_alloc(256, 256) % 256 == 0 && (uintptr_t)valloc(1) % 4096 == 0);
    CHECK(malloc_usable_size(pvalloc(1)) == 4096 && malloc_usable_size(strdup("four")) == 5);
    errno = EDOM;
    free(block);
    free(other);
    free(NULL);
    CHECK(errno == EDOM);
    for (int i = 0; i < 3000; i++) {
        CHECK((block = malloc(200 * MIB)));
        free(block);
    }
    block = malloc(10);
    mlock(block, 10);
    free(block);
}

// A core file gets the blocks, and no vast reservation.
static void what_is_dumped(void)
{
    uintptr_t blocks[] = {(uintptr_t)malloc(1), (uintptr_t)malloc(MIB)}, low = 0, high = 0;
    FILE *maps = fopen("/proc/self/smaps", "r");
    for (char line[4200], *end; fgets(line, sizeof line, maps);) {
        uintptr_t number = strtoul(line, &end, 16);
        if (*end == '-')
            low = number, high = strtoul(end + 1, NULL, 16);
        if (!strstr(line, "VmFlags:"))
            continue;
        CHECK(high - low < 16 * KIB * MIB || strstr(line, " dd"));
        for (long i = 0; i < COUNT(blocks); i++)
            CHECK(blocks[i] < low || blocks[i] >= high || !strstr(line, " dd"));
    }
}

static void second_libc(void)
{
    void *libc = dlmopen(LM_ID_NEWLM, "libc.so.6", RTLD_NOW);
    CHECK(libc);
    void *(*allocate)(size_t) = dlsym(libc, "malloc");
    int *(*locate_errno)(void) = dlsym(libc, "__errno_location");
    CHECK(malloc_usable_size(allocate(13)) == 13);
    CHECK(!allocate(SIZE_MAX) && *locate_errno() == ENOMEM);
}

int main(void)
{
    random_operations();
    what_is_dumped();
    edges();
    second_libc();
    puts("ok");
}
