#include "tests/heap/churn.h"

static const size_t sizes[] = {24, 700, 1500, 3000, 9000, 300000};
static char *live[COUNT(sizes)], *freed[COUNT(sizes)];
static volatile long *in_heap, in_data;

static void *count_in_both(UNUSED void *argument)
{
    for (;;) {
        in_data = ++*in_heap;
        if (in_data % 1000 == 0)
            free(malloc(100));
    }
}

static void fill(int byte)
{
    for (long i = 0; i < COUNT(sizes); i++)
        memset(live[i], byte, sizes[i]);
}

static bool holds(int byte)
{
    for (long i = 0; i < COUNT(sizes); i++)
        if (!is_filled(live[i], byte, sizes[i]))
            return false;
    return true;
}

static void fork_and_diverge(int generations)
{
    fill('p');
    pid_t child = fork();
    if (!child) {
        // Both kinds of memory are as they were at one moment.
        CHECK(*in_heap - in_data == 0 || *in_heap - in_data == 1);
        churn(2);
        CHECK(holds('p'));
        if (generations > 1)
            fork_and_diverge(generations - 1);
        fill('c');
        for (long i = 0; i < COUNT(sizes); i++)
            free(live[i]);
        _exit(0);
    }
    fill('q');
    CHECK(status_of(child) == 0 && holds('q'));
}

int main(int count, UNUSED char **arguments)
{
    for (long i = 0; i < COUNT(sizes); i++) {
        live[i] = malloc(sizes[i]);
        free(freed[i] = malloc(sizes[i]));
    }
    in_heap = calloc(1, sizeof *in_heap);
    run_thread(count_in_both, NULL);
    for (int round = 0; round < 4; round++)
        fork_and_diverge(2);
    for (long i = 0; count > 1 && i < COUNT(sizes); i++) {
        pid_t child = fork();
        if (!child)
            _exit(*freed[i]);
        CHECK(status_of(child) == 128 + SIGABRT);
    }
    puts("ok");
}
