/*
 * usage: allocate COUNT [pair | retract | large]
 * Allocates and frees COUNT blocks. With a second word, prints the mean nanoseconds of such a pair,
 * or of the one system call that a colored block needs. `large` keeps COUNT blocks, and replaces as
 * many at random.
 */
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>

#include "base/sys.h"
#include "bench/driver.h"

#define BLOCK_BYTES 64
#define RUN_PAGES 512
#define LARGE_MEAN_BYTES 528

static void pair(void)
{
    volatile char *block = malloc(BLOCK_BYTES);
    *block = 1;
    free((void *)block);
}

/* Only the calls are timed, each on a shared page that is mapped and has been written. */
static uint64_t time_retractions(long count)
{
    const size_t size = RUN_PAGES * PAGE_BYTES;
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    uint64_t total = 0;
    for (long done = 0; done < count;) {
        madvise(pages, size, MADVISE_GUARD_REMOVE);
        for (size_t at = 0; at < size; at += PAGE_BYTES)
            pages[at] = 1;
        uint64_t start = processor_nanoseconds();
        for (size_t at = 0; at < size && done < count; at += PAGE_BYTES, done++)
            if (madvise(pages + at, PAGE_BYTES, MADVISE_GUARD_INSTALL) != 0)
                mprotect(pages + at, PAGE_BYTES, PROT_NONE);
        total += processor_nanoseconds() - start;
        mprotect(pages, size, PROT_READ | PROT_WRITE);
    }
    return total;
}

static uint64_t time_pairs(long count)
{
    uint64_t start = processor_nanoseconds();
    for (long i = 0; i < count; i++)
        pair();
    return processor_nanoseconds() - start;
}

static void replace_blocks(long count)
{
    void **blocks = calloc(count, sizeof *blocks);
    for (long i = 0; i < 2 * count; i++) {
        void **place = &blocks[i < count ? i : next_random() % count];
        size_t size = BLOCK_BYTES + next_random() % (2 * (LARGE_MEAN_BYTES - BLOCK_BYTES));
        uint64_t start = nanoseconds();
        free(*place);
        *place = malloc(size);
        latency_add(start);
        *(void **)memset(*place, 1, size) = place;
    }
    latency_print();
    exit(0);
}

int main(int argument_count, char **arguments)
{
    long count = count_argument(argument_count, arguments);
    if (argument_count > 2 && strcmp(arguments[2], "large") == 0)
        replace_blocks(count);
    if (argument_count > 2) {
        bool is_pair = strcmp(arguments[2], "pair") == 0;
        print_time_of_each((is_pair ? time_pairs : time_retractions)(count), count);
        return 0;
    }
    /* Reading the clock costs more than a native pair, so only some are timed. */
    for (long i = 0; i < count; i++) {
        uint64_t start = i % 16 ? 0 : nanoseconds();
        pair();
        if (start)
            latency_add(start);
    }
    latency_print();
}
