#include "tests/support/harness.h"

#if IN_MAIN
#define COROUTINES 3
#define ROUNDS 1000
static sigjmp_buf scheduler, suspended[COROUTINES];
static long starting, progress[COROUTINES];

static NOINLINE void switch_to(sigjmp_buf from, sigjmp_buf to)
{
    if (!sigsetjmp(from, 0))
        siglongjmp(to, 1);
}

static long yield(long own)
{
    switch_to(suspended[own], scheduler);
    return own + 10;
}

static void body(void)
{
    long own = starting;
    for (; progress[own] < ROUNDS; progress[own]++)
        CHECK(through_both(yield, own) == own + 10);
    siglongjmp(scheduler, 1);
}

static NOINLINE void start(void)
{
    static char stacks[COROUTINES][256 * KIB];
    ucontext_t context, unused;
    make_coroutine(&context, body, stacks[starting], sizeof *stacks, NULL);
    if (!sigsetjmp(scheduler, 0))
        swapcontext(&unused, &context);
}

static long schedule(UNUSED long unused)
{
    for (starting = 0; starting < COROUTINES; starting++)
        start();
    for (long turn = 0; turn < ROUNDS * COROUTINES; turn++) {
        switch_to(scheduler, suspended[turn % COROUTINES]);
        CHECK(progress[turn % COROUTINES] == turn / COROUTINES + 1);
    }
    return 5;
}

int main(void)
{
    uintptr_t tops = stack_tops();
    CHECK(through_both(schedule, 0) == 5 && stack_tops() == tops);
}
#endif
