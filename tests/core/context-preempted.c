#include "tests/support/harness.h"

#if IN_MAIN
static ucontext_t home, coroutines[2];
static volatile long switches, progress[2];

static void preempt(UNUSED int number, UNUSED siginfo_t *info, UNUSED void *context)
{
    long from = switches++ % 2;
    CHECK(swapcontext(&coroutines[from], &coroutines[1 - from]) == 0);
}

static void body(void)
{
    long own = switches % 2;
    sigset_t none;
    sigemptyset(&none);
    // swapcontext sets the mask before it switches, so a coroutine starts with the timer blocked.
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (long value = own << 40; switches < 500 || !progress[1 - own]; value++, progress[own]++)
        CHECK(through_both(twice, value) == 2 * value);
    set_timer(0);
    signal(SIGALRM, SIG_IGN);
}

int main(void)
{
    static char stacks[2][256 * KIB];
    CHECK(through_both(twice, 1) == 2);
    sigset_t timer;
    sigemptyset(&timer);
    sigaddset(&timer, SIGALRM);
    sigprocmask(SIG_BLOCK, &timer, NULL);
    for (int i = 0; i < 2; i++)
        make_coroutine(&coroutines[i], body, stacks[i], sizeof *stacks, &home);
    handle(SIGALRM, preempt, 0);
    set_timer(200);
    CHECK(swapcontext(&home, &coroutines[0]) == 0 && switches >= 500);
}
#endif
