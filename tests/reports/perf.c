// Spends its time at the end of a chain of crossings, one of which has arguments on the stack.
#include "tests/support/harness.h"

long one_outer(callback_fn *callback, long a, long b, long c, long d, long e, long f, long g);
long two_spin(long rounds);

#if IN_TWO
long two_spin(long rounds)
{
    for (volatile long i = 0; i < rounds; i++)
        continue;
    return 0;
}
#endif

#if IN_ONE
long one_outer(callback_fn *callback, long a, long b, long c, long d, long e, long f, long g)
{
    return callback(a) + b + c + d + e + f + g;
}
#endif

#if IN_MAIN
static long middle(long rounds)
{
    return two_spin(rounds) + 1;
}

int main(int count, UNUSED char **arguments)
{
    if (count > 1)
        CHECK(stacks_are_separate());
    else
        CHECK(one_outer(middle, 100000000, 1, 1, 1, 1, 1, 1) == 7);
}
#endif
