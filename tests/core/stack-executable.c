#include "tests/support/harness.h"

long one_run_on_stack(long unused);

#if IN_ONE
long one_run_on_stack(UNUSED long unused)
{
    unsigned char code[] = {0xb8, 42, 0, 0, 0, 0xc3}; // mov $42, %eax; ret
    int (*function)(void) = (int (*)(void))code;
    OPAQUE(function);
    CHECK(function() == 42);
    return 0;
}
#endif

#if IN_MAIN
static long run(long unused)
{
    return one_run_on_stack(unused);
}

int main(void)
{
    return (int)(run(0) + join_thread(start_thread(run, 0)));
}
#endif
