#include "tests/support/harness.h"

#include <complex.h>

struct integers {
    long a, b;
};
struct reals {
    double a, b;
};
struct mixed {
    double a;
    long b;
};
struct large {
    long values[40];
};

struct integers return_integers(long seed);
struct reals return_reals(double seed);
struct mixed return_mixed(long seed);
struct large return_large(long seed);
float return_float(float seed);
__int128 return_wide(long seed);
__float128 return_quad(__float128 seed);
long double return_extended(long seed);
long double complex return_complex(long seed);

#if IN_ONE
struct integers return_integers(long seed)
{
    return (struct integers){seed, -seed};
}

struct reals return_reals(double seed)
{
    return (struct reals){seed / 2, seed / 4};
}

struct mixed return_mixed(long seed)
{
    return (struct mixed){seed + 0.5, seed};
}

struct large return_large(long seed)
{
    return (struct large){{[0] = seed, [39] = -seed}};
}

float return_float(float seed)
{
    return seed / 2;
}

__int128 return_wide(long seed)
{
    return (__int128)seed << 70 | 1;
}

__float128 return_quad(__float128 seed)
{
    return seed / 3;
}

long double return_extended(long seed)
{
    return seed / 3.0L;
}

long double complex return_complex(long seed)
{
    return seed + 2.0L * seed * I;
}
#endif

#if IN_MAIN
int main(void)
{
    struct integers integers = return_integers(3);
    CHECK(integers.a == 3 && integers.b == -3);
    struct reals reals = return_reals(3);
    CHECK(reals.a == 1.5 && reals.b == 0.75);
    struct mixed mixed = return_mixed(3);
    CHECK(mixed.a == 3.5 && mixed.b == 3);
    struct large large = return_large(3);
    CHECK(large.values[0] == 3 && large.values[39] == -3);
    CHECK(return_float(3) == 1.5F);
    CHECK(return_wide(3) == ((__int128)3 << 70 | 1));
    CHECK(return_quad(1) == (__float128)1 / 3);
    CHECK(return_extended(1) == 1 / 3.0L);
    CHECK(return_complex(3) == 3.0L + 6.0L * I);
}
#endif
