/* Keeps a pointer to a freed block of each kind, and says who is given that block again. */
#include <malloc.h>

#include "tests/support/harness.h"

void *one_allocate(size_t size);
void one_free(void *block);

#if IN_ONE
void *one_allocate(size_t size)
{
    void *volatile block = malloc(size);
    return block;
}

void one_free(void *block)
{
    free(block);
}
#endif

#if IN_MAIN
#define ROUNDS 20000
/* A region's first blocks of a size lie in another pool. */
#define EARLY_ROUNDS 50

enum {
    PROGRAMS,
    LIBRARYS,
    RUNTIMES,
    KIND_COUNT
};
static const char *const names[] = {"program", "library", "runtime"};
static void *volatile stale[KIND_COUNT];

static long resident_pages(void)
{
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(fscanf(file, "%*d %ld", &pages) == 1 && fclose(file) == 0);
    return pages;
}

/* Most of what the program has freed goes back to the kernel. */
static void give_back(void)
{
    static char *blocks[ROUNDS];
    long before = resident_pages();
    for (int i = 0; i < ROUNDS; i++)
        blocks[i] = memset(malloc(8000), 1, 8000);
    long grown = resident_pages() - before;
    for (int i = 0; i < ROUNDS; i++)
        free(blocks[i]);
    CHECK(resident_pages() - before < grown / 2);
}

/* A large block comes back zeroed and whole, and only to the compartment that had it. */
static void reuse_large(size_t size)
{
    char *volatile block = memset(malloc(size), 1, size / 2);
    block[size - 1] = 1;
    CHECK(mprotect(block, 1, PROT_NONE) == 0);
    stale[PROGRAMS] = block;
    free(block);
    CHECK(one_allocate(size) != stale[PROGRAMS]);
    size += size / 4;
    block = malloc(size);
    CHECK(block == stale[PROGRAMS] && !block[0] && memcmp(block, block + 1, size - 1) == 0);
    free(memset(block, 1, size));
}

/* The C runtime's buffers are used again, though a pointer remains that a sweep would heed. */
static void reuse_buffer(void)
{
    char *volatile first = NULL;
    int count = 0;
    for (int round = 0; round < EARLY_ROUNDS + 200; round++) {
        FILE *stream = fopen("/dev/zero", "r");
        CHECK(getc(stream) == 0);
        first = round == EARLY_ROUNDS ? stream->_IO_buf_base : first;
        count += stream->_IO_buf_base == first;
        fclose(stream);
    }
    if (count > 1)
        printf("buffer ");
}

int main(int count, UNUSED char **words)
{
    reuse_buffer();
    FILE *stream = fopen("/dev/null", "r");
    size_t size = malloc_usable_size(stream);
    for (int round = 0; round < EARLY_ROUNDS; round++) {
        free(stale[PROGRAMS] = malloc(size));
        one_free(one_allocate(size));
    }
    stale[RUNTIMES] = stream;
    fclose(stream);
    free(stale[PROGRAMS] = malloc(size));
    one_free(stale[LIBRARYS] = one_allocate(size));

    bool is_given[KIND_COUNT][KIND_COUNT] = {0};
    uintptr_t highest_stream = 0;
    for (int round = 0; round < ROUNDS; round++) {
        void *fresh[] = {calloc(1, size), one_allocate(size), fopen("/dev/null", "r")};
        for (int i = 0; i < KIND_COUNT * KIND_COUNT; i++)
            is_given[i / KIND_COUNT][i % KIND_COUNT] |=
                stale[i / KIND_COUNT] == fresh[i % KIND_COUNT];
        if ((uintptr_t)fresh[RUNTIMES] > highest_stream)
            highest_stream = (uintptr_t)fresh[RUNTIMES];
        CHECK(*(long *)fresh[PROGRAMS] == 0);
        *(volatile long *)fresh[PROGRAMS] = 1;
        free(fresh[PROGRAMS]);
        one_free(fresh[LIBRARYS]);
        fclose(fresh[RUNTIMES]);
    }
    /* Streams are swept for, and so do not pile up. */
    CHECK(highest_stream - (uintptr_t)stale[RUNTIMES] < ROUNDS * size * 3 / 4);
    for (int i = 0; i < KIND_COUNT * KIND_COUNT; i++)
        if (is_given[i / KIND_COUNT][i % KIND_COUNT])
            printf("%s>%s ", names[i / KIND_COUNT], names[i % KIND_COUNT]);
    if (count > 1) {
        give_back();
        reuse_large(300000);
        reuse_large(5 << 20);
    }
    puts("end");
}
#endif
