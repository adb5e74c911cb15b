// For the coroutine-* tests: coroutines that the C library knows nothing of.
#include "tests/support/harness.h"

void switch_stack(void **from, void *to);

#if IN_MAIN
#define COROUTINES 3
#define ROUNDS 1000
#define SAVED_REGISTERS 6
static void *scheduler, *suspended[COROUTINES];
static long running, progress[COROUTINES];
static bool yields_in_callback;

static long yield(long own)
{
    switch_stack(&suspended[own], scheduler);
    return 2 * own;
}

static void body(void)
{
    for (long own = running;; progress[own]++) {
        if (!yields_in_callback)
            yield(own);
        CHECK(through_both(yields_in_callback ? yield : twice, own) == 2 * own);
    }
}

static long schedule(UNUSED long unused)
{
    static void *stacks[COROUTINES][16 * KIB] __attribute__((aligned(16)));
    for (int i = 0; i < COROUTINES; i++) {
        void **return_address = &stacks[i][COUNT(*stacks) - 2];
        *return_address = body;
        suspended[i] = return_address - SAVED_REGISTERS;
    }
    for (long turn = 0; turn < ROUNDS * COROUTINES; turn++) {
        running = turn % COROUTINES;
        switch_stack(&scheduler, suspended[running]);
        CHECK(progress[running] == turn / COROUTINES && two_add(turn, 1) == turn + 1);
    }
    return 5;
}

int main(UNUSED int argc, char **argv)
{
    yields_in_callback = strcmp(argv[1], "in-callback") == 0;
    CHECK(one_call(schedule, 0) == 5 && through_both(twice, 2) == 4);
}
#endif
