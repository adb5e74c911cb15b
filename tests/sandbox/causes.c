// Locks what it maps from now on, and then makes a thread's first crossing, which needs a stack.
#include "tests/support/harness.h"

#if IN_MAIN
static long lock_and_cross(long value)
{
    CHECK(mlockall(MCL_FUTURE) == 0);
    return one_add(value, 2);
}

int main(void)
{
    CHECK(join_thread(start_thread(lock_and_cross, 1)) == 3);
}
#endif
