#include "tests/support/harness.h"

#define SIX long a, long b, long c, long d, long e, long f
#define EIGHT_REALS double a, double b, double c, double d, double e, double f, double g, double h

typedef long twelve_fn(SIX, long g, long h, long i, long j, long k, long l);
twelve_fn one_twelve;
long one_seven(SIX, char g);
long one_eight(SIX, short g, int h);
double one_reals(EIGHT_REALS, float i, double j);
long double one_wide(SIX, long g, long double h, long i, long double j);
long one_call_twelve(twelve_fn *function);

// The compiler trusts the caller to align the stack, and does not round this address.
static inline long misalignment(void)
{
    char local[16] __attribute__((aligned(16)));
    char *address = local;
    OPAQUE(address);
    return (uintptr_t)address % 16;
}

#if IN_ONE
long one_seven(SIX, char g)
{
    CHECK(misalignment() == 0);
    return a + b + c + d + e + f + 100 * g;
}

long one_eight(SIX, short g, int h)
{
    CHECK(misalignment() == 0);
    return a + b + c + d + e + f + 100 * g + 1000 * h;
}

long one_twelve(SIX, long g, long h, long i, long j, long k, long l)
{
    return printf("%ld %ld %ld %ld %ld %ld %ld %ld %ld %ld %ld %ld\n", a, b, c, d, e, f, g, h, i, j,
                  k, l);
}

double one_reals(EIGHT_REALS, float i, double j)
{
    return a + b + c + d + e + f + g + h + 100 * i + 1000 * j;
}

long double one_wide(SIX, long g, long double h, long i, long double j)
{
    return a + b + c + d + e + f + 100 * g + 1000 * h + 10000 * i + 100000 * j;
}

long one_call_twelve(twelve_fn *function)
{
    return function(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12) + 1;
}
#endif

#if IN_MAIN
static long callback(SIX, long g, long h, long i, long j, long k, long l)
{
    CHECK(misalignment() == 0 && a + b + c + d + e + f == 21);
    CHECK(g == 7 && h == 8 && i == 9 && j == 10 && k == 11);
    return l;
}

int main(void)
{
    CHECK(one_seven(1, 2, 3, 4, 5, 6, 7) == 721);
    CHECK(one_eight(1, 2, 3, 4, 5, 6, 7, 8) == 8721);
    CHECK(one_twelve(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12) == 27);
    CHECK(one_reals(1, 2, 3, 4, 5, 6, 7, 8, 9, 10) == 10936);
    CHECK(one_wide(1, 2, 3, 4, 5, 6, 7, 8, 9, 10) == 1098721);
    CHECK(one_call_twelve(callback) == 13);
}
#endif
