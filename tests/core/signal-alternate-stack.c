#include "tests/support/harness.h"

#if IN_MAIN
#define SIZE (256 * KIB)
static __thread char *alternate;
static __thread long handled;

static bool is_on_alternate_stack(void)
{
    stack_t found;
    CHECK(sigaltstack(NULL, &found) == 0 && found.ss_sp == alternate && found.ss_size == SIZE);
    return STACK_ADDRESS() - (uintptr_t)alternate < SIZE;
}

static long send_self(long number)
{
    return raise((int)number);
}

static void inner(UNUSED int number, UNUSED siginfo_t *info, UNUSED void *context)
{
    CHECK(through_both(use_stack, 8 * KIB) == 8 * KIB);
    handled++;
}

static void outer(UNUSED int number, siginfo_t *info, UNUSED void *context)
{
    volatile long canary = 77;
    CHECK(is_on_alternate_stack());
    // This one must not start again at the top, though a library's stack is in use when it comes.
    CHECK(through_both(send_self, SIGUSR2) == 0 && canary == 77 && info->si_signo == SIGUSR1);
    handled++;
}

static long use_handlers(UNUSED long unused)
{
    stack_t found;
    CHECK(sigaltstack(NULL, &found) == 0 && found.ss_flags == SS_DISABLE);
    use_alternate_stack(alternate = malloc(SIZE), SIZE);
    for (long round = 1; round <= 2; round++)
        CHECK(through_both(send_self, SIGUSR1) == 0 && handled == 2 * round);
    CHECK(!is_on_alternate_stack());
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &found) == 0 && found.ss_flags == 0);
    free(alternate);
    return 0;
}

int main(void)
{
    handle(SIGUSR1, outer, SA_ONSTACK);
    handle(SIGUSR2, inner, SA_ONSTACK);
    use_handlers(0);
    join_thread(start_thread(use_handlers, 0));
}
#endif
