// ./main race: a thread of libone's writes where the program is mapping. ./main plain: it only
// maps.
#include <sys/resource.h>

#include "tests/support/harness.h"

#define BYTES (128 * MIB)

// With NULL, waits for that thread.
void one_write_in_thread(char *place);

#if IN_ONE
static void try_again(UNUSED int number)
{
}

static volatile bool is_running;

static void *write_once(void *place)
{
    is_running = true;
    usleep(2000);
    *(volatile char *)place = 1;
    return NULL;
}

void one_write_in_thread(char *place)
{
    static pthread_t thread;
    if (!place) {
        CHECK(pthread_join(thread, NULL) == 0);
        return;
    }
    signal(SIGSEGV, try_again);
    CHECK(pthread_create(&thread, NULL, write_once, place) == 0);
    while (!is_running)
        continue;
}
#endif

#if IN_MAIN
int main(UNUSED int count, char **words)
{
    const int both = PROT_READ | PROT_WRITE, anonymous = MAP_PRIVATE | MAP_ANONYMOUS;
    char *place = mmap(NULL, BYTES, PROT_NONE, anonymous, -1, 0);
    bool races = strcmp(words[1], "race") == 0;
    if (races)
        one_write_in_thread(place);
    // Filling the pages keeps the call going for long.
    CHECK(mmap(place, BYTES, both, anonymous | MAP_FIXED | MAP_POPULATE, -1, 0) == place);
    unsigned char is_filled;
    CHECK(mincore(place + BYTES / 2, 1, &is_filled) == 0 && is_filled);
    if (races)
        one_write_in_thread(NULL);
    CHECK(setrlimit(RLIMIT_DATA, &(struct rlimit){64 * KIB * MIB, 64 * KIB * MIB}) == 0);
    CHECK(mmap(NULL, MIB * MIB, both, anonymous, -1, 0) == MAP_FAILED && errno == ENOMEM);
    puts("reached");
}
#endif
