#include "tests/support/harness.h"

#define COROUTINES 4
#define ROUNDS 100

extern ucontext_t scheduler, coroutines[COROUTINES];
long two_yield(long own);

static inline long yield(long own)
{
    volatile long canary = ~own;
    CHECK(swapcontext(&coroutines[own], &scheduler) == 0 && canary == ~own);
    return own + 10;
}

#if IN_TWO
ucontext_t scheduler, coroutines[COROUTINES];

long two_yield(long own)
{
    return yield(own);
}
#endif

#if IN_MAIN
static long running, progress[COROUTINES];
static char stacks[COROUTINES][256 * KIB];

static long take_turn(long own)
{
    return through_both(own % 2 ? yield : two_yield, own);
}

static void body(void)
{
    long own = running;
    CHECK(STACK_ADDRESS() - (uintptr_t)stacks[own] < sizeof *stacks);
    CHECK(stacks_are_separate() == under_cloison());
    for (; progress[own] < ROUNDS; progress[own]++)
        CHECK(call_with_marked_registers(take_turn, own) == own + 10);
}

int main(void)
{
    uintptr_t tops = stack_tops();
    for (int i = 0; i < COROUTINES; i++)
        make_coroutine(&coroutines[i], body, stacks[i], sizeof *stacks, &scheduler);
    static unsigned seed = 1;
    static long finished;
    while (finished < COROUTINES) {
        running = rand_r(&seed) % COROUTINES;
        if (progress[running] == ROUNDS)
            continue;
        CHECK(swapcontext(&scheduler, &coroutines[running]) == 0);
        finished += progress[running] == ROUNDS;
    }
    CHECK(stack_tops() == tops);
}
#endif
