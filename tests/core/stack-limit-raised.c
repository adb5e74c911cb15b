#include "tests/support/harness.h"

#include <sys/resource.h>

#if IN_MAIN
int main(void)
{
    // One library has its stack before the change, and the other after.
    CHECK(one_add(1, 1) == 2);
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_STACK, &limit) == 0);
    if (limit.rlim_cur != RLIM_INFINITY)
        limit.rlim_cur = 32 * MIB;
    CHECK(setrlimit(RLIMIT_STACK, &limit) == 0);
    CHECK(one_use_stack(30 * MIB) + two_use_stack(30 * MIB) + use_stack(30 * MIB) == 90 * MIB);
}
#endif
