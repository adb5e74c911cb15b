// One thread keeps replacing pages that another keeps reading, itself and through the kernel.
#include <sys/mman.h>

#include "tests/support/harness.h"

#if IN_MAIN
#define ROUNDS 500

static volatile char *page;
static volatile int reads, is_done;

static void *keep_reading(UNUSED void *argument)
{
    for (int fd = memfd_create("copy", 0); !is_done; reads++)
        CHECK(*page == 'x' && (reads % 1024 || pwrite(fd, (char *)page, 1, 0) == 1));
    return NULL;
}

int main(void)
{
    const int both = PROT_READ | PROT_WRITE;
    int fd = memfd_create("page", 0);
    CHECK(write(fd, "x", 1) == 1 && one_add(0, 0) == 0);
    page = mmap(NULL, 1, both, MAP_SHARED, fd, 0);
    pthread_t reader;
    CHECK(pthread_create(&reader, NULL, keep_reading, NULL) == 0);
    while (!reads)
        usleep(1000);
    // On one processor, the reader runs only when this thread's turn ends.
    for (int i = 0, turns = 0, seen = reads; i < ROUNDS || turns < 8; i++) {
        int type = i % 2 ? MAP_SHARED : MAP_PRIVATE;
        CHECK(mmap((char *)page, 1, both, type | MAP_FIXED, fd, 0) == page);
        turns += seen != reads;
        seen = reads;
    }
    CHECK(mmap((char *)page, 1, both, MAP_SHARED | MAP_FIXED | MAP_FIXED_NOREPLACE, fd, 0) ==
          MAP_FAILED);
    CHECK(mmap((char *)page + 1, 1, both, MAP_SHARED | MAP_FIXED, fd, 0) == MAP_FAILED &&
          errno == EINVAL);
    is_done = true;
    CHECK(pthread_join(reader, NULL) == 0);
    puts("reached");
}
#endif
