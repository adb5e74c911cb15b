// For the gdb-* tests.
#include "tests/support/harness.h"

#if IN_MAIN
static NOINLINE long innermost(long stops)
{
    if (stops)
        raise(SIGINT);
    KEEP_FRAME();
    return 21;
}

int main(int argc, UNUSED char **argv)
{
    long total = 0;
    for (int round = 0; round < 2; round++)
        total += through_both(innermost, argc > 1);
    printf("the total is %ld\n", total);
}
#endif
