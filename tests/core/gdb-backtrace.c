#include "tests/support/harness.h"

#if IN_MAIN
static long innermost(UNUSED long unused)
{
    CHECK(raise(SIGINT) == 0);
    return 0;
}

int main(void)
{
    CHECK(through_both(innermost, 0) == 0);
}
#endif
