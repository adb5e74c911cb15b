#include "tests/support/harness.h"

#if IN_MAIN
#define COROUTINES 5000
#define STACK_SIZE (32 * KIB)
static ucontext_t scheduler, coroutines[COROUTINES];
static char stacks[COROUTINES][STACK_SIZE];
static long running, finished;

static long yield(long own)
{
    CHECK(swapcontext(&coroutines[own], &scheduler) == 0);
    return own;
}

static void body(void)
{
    CHECK(through_both(yield, running) == running);
    finished++;
}

static void start_all(void)
{
    for (running = 0; running < COROUTINES; running++) {
        make_coroutine(&coroutines[running], body, stacks[running], STACK_SIZE, &scheduler);
        CHECK(swapcontext(&scheduler, &coroutines[running]) == 0);
    }
}

int main(void)
{
    start_all();
    long size = process_status("VmSize");
    for (int round = 0; round < 4; round++)
        start_all();
    CHECK(process_status("VmSize") < size + size / 2);
    for (running = 0; running < COROUTINES; running++)
        CHECK(swapcontext(&scheduler, &coroutines[running]) == 0);
    CHECK(finished == COROUTINES);
}
#endif
