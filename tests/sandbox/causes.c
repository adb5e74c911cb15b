// Locks what it maps from now on, and then makes a first crossing, which needs a stack.
#include "tests/support/harness.h"

#if IN_MAIN
int main(void)
{
    CHECK(mlockall(MCL_FUTURE) == 0 && one_add(1, 2) == 3);
}
#endif
