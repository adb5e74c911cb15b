#include "tests/support/harness.h"

long one_weigh(long a, long b, long c, long d, long e, long f, double g);

#if IN_ONE
long one_weigh(long a, long b, long c, long d, long e, long f, double g)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + (long)g;
}
#endif

#if IN_MAIN
int main(void)
{
    for (long i = 0; i < 1000; i++)
        CHECK(one_weigh(i, 1, 1, 1, 1, 1, 100) == i + 120);
}
#endif
