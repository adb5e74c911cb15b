#include "tests/support/harness.h"

// Each takes turns with a twin in libtwo until no calls are left.
uintptr_t one_direct(long calls);
uintptr_t one_indirect(long calls, void *next, void *after);
uintptr_t two_indirect(long calls, void *next, void *after);
long one_with_stack(long calls, long b, long c, long d, long e, long f, long g, long h);

#if IN_MAIN
int main(void)
{
    uintptr_t stack = one_direct(0);
    long peak = process_status("VmHWM");
    CHECK(distance(one_direct(1000000), stack) < 4 * KIB);
    CHECK(distance(one_indirect(500000, two_indirect, one_indirect), stack) < 4 * KIB);
    CHECK(one_with_stack(500000, 2, 3, 4, 5, 6, 700, 80) == 700 - 80);
    CHECK(process_status("VmHWM") < peak + 2048);
}
#endif
