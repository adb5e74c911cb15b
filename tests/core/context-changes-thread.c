#include "tests/support/harness.h"

#if IN_MAIN
static ucontext_t scheduler, coroutine;
static long rounds;

static long yield(long value)
{
    CHECK(swapcontext(&coroutine, &scheduler) == 0);
    return value + 1;
}

static void body(void)
{
    for (;;)
        rounds = through_both(yield, rounds);
}

static long resume(UNUSED long unused)
{
    uintptr_t tops = stack_tops();
    CHECK(swapcontext(&scheduler, &coroutine) == 0 && stack_tops() == tops);
    return rounds;
}

int main(void)
{
    static char stack[256 * KIB];
    make_coroutine(&coroutine, body, stack, sizeof stack, NULL);
    for (long round = 0; round < 10; round++)
        CHECK(join_thread(start_thread(resume, 0)) == round);
}
#endif
