#include "tests/support/harness.h"

#include <sched.h>

#if IN_MAIN
static volatile long shared;

static int child(UNUSED void *unused)
{
    for (long i = 0; i < 10000; i++)
        CHECK(through_both(twice, i) == 2 * i);
    shared++;
    return 42;
}

int main(void)
{
    static char stack[256 * KIB] __attribute__((aligned(16)));
    const int kinds[] = {0, CLONE_VM | CLONE_VFORK, CLONE_VM};
    uintptr_t tops = stack_tops();
    for (int i = 0; i < COUNT(kinds); i++) {
        // Binds the calls: with CLONE_VM alone, both would enter the loader with one thread's data.
        CHECK(through_both(twice, 1) == 2);
        pid_t pid = clone(child, stack + sizeof stack, kinds[i] | SIGCHLD, NULL);
        for (long n = 0; n < 10000; n++)
            CHECK(through_both(twice, n) == 2 * n);
        CHECK(wait_for(pid) == 42 && shared == i);
    }
    CHECK(stack_tops() == tops);
}
#endif
