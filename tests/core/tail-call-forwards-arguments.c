#include "tests/support/harness.h"

typedef long sum_fn(long, long, long, long, long, long, long, long, long);
sum_fn one_forward, one_forward_to_target, two_sum;
int one_format(char *text, size_t size, const char *format, ...);
extern sum_fn *target;
/* Its name ends as that of a C++ function with no parameters does. */
sum_fn one_forward_to_cxx, two_cxx_sum __asm__("_ZN3two3sumE5BigEv");

#if IN_TWO
long two_sum(long a, long b, long c, long d, long e, long f, long g, long h, long i)
{
    return a + b + c + d + e + f + 10 * g + 100 * h + 1000 * i;
}

sum_fn two_cxx_sum __attribute__((alias("two_sum")));
#endif

#if IN_ONE
sum_fn *target;

long one_forward_to_cxx(long a, long b, long c, long d, long e, long f, long g, long h, long i)
{
    return two_cxx_sum(a, b, c, d, e, f, g, h, i);
}
#endif

#if IN_MAIN
static long main_sum(long a, long b, long c, long d, long e, long f, long g, long h, long i)
{
    return a + b + c + d + e + f + 1000 * g + 100 * h + 10 * i + use_stack(KIB) - KIB;
}

int main(void)
{
    volatile long canary = 77;
    CHECK(one_forward(1, 1, 1, 1, 1, 1, 7, 8, 9) == 9876);
    CHECK(one_forward_to_cxx(1, 1, 1, 1, 1, 1, 9, 8, 7) == 7896);
    target = main_sum;
    CHECK(one_forward_to_target(1, 1, 1, 1, 1, 1, 7, 8, 9) == 7896);
    char text[32];
    one_format(text, sizeof text, "%d%d%d%d%d%d%s", 1, 2, 3, 4, 5, 6, "!");
    CHECK(strcmp(text, "123456!") == 0 && canary == 77);
}
#endif
