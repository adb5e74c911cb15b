#include "tests/support/harness.h"

// Passes its argument as the first and the last two, and expects rbp to be lost.
long call_forward(long value);
long two_sum(long a, long b, long c, long d, long e, long f, long g, long h);

#if IN_TWO
long two_sum(long a, UNUSED long b, UNUSED long c, UNUSED long d, UNUSED long e, UNUSED long f,
             long g, long h)
{
    return a + 10 * g + 100 * h;
}
#endif

#if IN_MAIN
int main(void)
{
    for (long i = 1; i <= 3; i++)
        CHECK(call_forward(i) == 111 * i);
}
#endif
