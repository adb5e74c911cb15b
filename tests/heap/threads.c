#include "tests/heap/churn.h"

#include <sys/time.h>

#define THREADS 4

static char *mailboxes[64];
static volatile long ticks;

// Natively this works, as long as the size is one that glibc caches for each thread.
static void allocate_in_handler(UNUSED int number)
{
    free(malloc(40));
    ticks++;
}

static void *trade_blocks(void *seed_word)
{
    unsigned seed = (unsigned)(uintptr_t)seed_word;
    for (int step = 0; step < 2000; step++) {
        size_t size = sizeof size + (size_t)rand_r(&seed) % (step % 64 ? 3000 : 200000);
        char *block = malloc(size);
        CHECK(is_filled(block, 0, size));
        memset(block, (int)size, size);
        memcpy(block, &size, sizeof size);
        block = __atomic_exchange_n(&mailboxes[rand_r(&seed) % COUNT(mailboxes)], block,
                                    __ATOMIC_ACQ_REL);
        if (block) {
            memcpy(&size, block, sizeof size);
            CHECK(is_filled(block + sizeof size, (int)size, size - sizeof size));
        }
        free(block);
    }
    return NULL;
}

static void *outlive_main(UNUSED void *argument)
{
    for (uintptr_t round = 0; round < 4; round++) {
        pthread_t threads[THREADS];
        for (uintptr_t i = 0; i < THREADS; i++)
            threads[i] = run_thread(trade_blocks, (void *)(round * THREADS + i));
        CHECK(system("exit 3") == 3 << 8);
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
    }
    CHECK(ticks > 0 && setuid(getuid()) == 0);
    puts("ok");
    exit(0);
}

int main(void)
{
    signal(SIGALRM, allocate_in_handler);
    struct itimerval often = {{0, 500}, {0, 500}};
    setitimer(ITIMER_REAL, &often, NULL);
    run_thread(outlive_main, NULL);
    pthread_exit(NULL);
}
