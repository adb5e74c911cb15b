// usage: address-space inherited|own|neighbours. The first expects a limit of LIMIT_BYTES.
#include "tests/heap/churn.h"

#include <sys/resource.h>

#define PAGE 4096
#define LIMIT_BYTES (300 * MIB)
#define EARLY_THREADS 4

static pthread_barrier_t barrier;

static void *wait_for_limit(void *argument)
{
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return argument;
}

static void *touch(void *block, size_t size)
{
    CHECK(block);
    ((char *)block)[0] = ((char *)block)[size - 1] = 1;
    return block;
}

static void use_most_of_the_limit(void)
{
    // Freed addresses come back, whatever the size.
    for (size_t size = 20000; size < 100 * MIB; size *= 8)
        for (size_t total = 0; total < 2 * LIMIT_BYTES; total += size)
            free(touch(malloc(size), size));
    // A size just over a power of two does not take twice the addresses.
    char *block = touch(malloc(129 * MIB), 129 * MIB);
    CHECK(!malloc(LIMIT_BYTES) && errno == ENOMEM);
    CHECK(touch(realloc(block, 150 * MIB), 150 * MIB) == block);
    CHECK(realloc(block, 130 * MIB) == block && realloc(block, 150 * MIB) == block);
    CHECK(block[0] == 1 && block[129 * MIB - 1] == 1 && block[150 * MIB - 1] == 0);
    free(block);
}

static void *do_nothing(void *argument)
{
    return argument;
}

static void run_limited(bool sets_limit)
{
    pthread_t early[EARLY_THREADS];
    pthread_barrier_init(&barrier, NULL, EARLY_THREADS + 1);
    for (int i = 0; i < EARLY_THREADS; i++)
        early[i] = run_thread(wait_for_limit, NULL);
    pthread_barrier_wait(&barrier);
    CHECK(!sets_limit || setrlimit(RLIMIT_AS, &(struct rlimit){LIMIT_BYTES, LIMIT_BYTES}) == 0);
    pthread_join(run_thread(do_nothing, NULL), NULL);
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < EARLY_THREADS; i++)
        pthread_join(early[i], NULL);
    use_most_of_the_limit();
    pid_t child = fork();
    if (!child)
        _exit(!malloc(1));
    CHECK(status_of(child) == 0 && system("true") == 0);
    // A process that is over its limit can still become another program.
    if (!(child = fork())) {
        CHECK(malloc(LIMIT_BYTES / 2) &&
              setrlimit(RLIMIT_AS, &(struct rlimit){LIMIT_BYTES / 2, LIMIT_BYTES}) == 0);
        _exit(execl("/bin/true", "true", NULL));
    }
    CHECK(status_of(child) == 0);
}

// The first free page above a block, which its pool or its colors would grow into.
static uintptr_t *map_above(uintptr_t address)
{
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
    void *page = MAP_FAILED;
    for (address -= address % PAGE; page == MAP_FAILED; address += PAGE)
        page = mmap((void *)address, PAGE, PROT_READ | PROT_WRITE, flags, -1, 0);
    return page;
}

static NOINLINE uintptr_t *plant(size_t size)
{
    char *block = malloc(size);
    uintptr_t *page = map_above((uintptr_t)block);
    page[0] = (uintptr_t)block;
    page[1] = HIDE(block);
    free(block);
    return page;
}

static void keep_neighbours(void)
{
    for (size_t size = 600; size < 10 * MIB; size *= 20) {
        uintptr_t *page = plant(size);
        use_stack(64 * KIB);
        // Enough to grow past the page, and then to sweep.
        for (int i = 0; i < 3000; i++) {
            char *block = touch(malloc(size), size);
            CHECK(HIDE(block) != page[1] && (uintptr_t)page - (uintptr_t)block >= size);
            if (i % 4 || i > 2000)
                free(block);
        }
        CHECK(page[0] == ~page[1]);
    }
}

int main(UNUSED int count, char **arguments)
{
    if (strcmp(arguments[1], "neighbours") == 0)
        keep_neighbours();
    else
        run_limited(strcmp(arguments[1], "own") == 0);
    puts("ok");
}
