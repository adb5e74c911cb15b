#include "tests/support/harness.h"

#if IN_MAIN
static long locate(UNUSED long unused)
{
    return (long)STACK_ADDRESS();
}

static uintptr_t stacks[6];

static long find_stacks(long first)
{
    uintptr_t own = stacks[first] = STACK_ADDRESS();
    stacks[first + 1] = one_stack();
    stacks[first + 2] = two_stack();
    uintptr_t reentered = through_both(locate, 0);
    CHECK(reentered < own && own - reentered < 4 * KIB);
    CHECK(one_stack() == stacks[first + 1] && two_stack() == stacks[first + 2]);
    return 0;
}

int main(void)
{
    CHECK(stacks_are_separate() == under_cloison());
    find_stacks(0);
    join_thread(start_thread(find_stacks, 3));
    for (int a = 0; a < COUNT(stacks) && under_cloison(); a++)
        for (int b = 0; b < a; b++)
            CHECK(distance(stacks[a], stacks[b]) > MIB);
}
#endif
