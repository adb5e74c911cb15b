#include "tests/support/harness.h"

typedef double sum_fn(double a, double b, double c, double d, double e, double f);
sum_fn plugin_sum;

#if IN_PLUGIN
// Too large for the room that the loader keeps, so it is allocated on first use.
__thread char plugin_block[64 * KIB];

double plugin_sum(double a, double b, double c, double d, double e, double f)
{
    plugin_block[0]++;
    __asm__ volatile("" : "+x"(c), "+x"(d), "+x"(e), "+x"(f) : : "memory");
    (void)a, (void)b;
    return c + d + e + f;
}
#endif

#if IN_MAIN
int main(void)
{
    sum_fn *sum = (sum_fn *)look_up(open_plugin(), "plugin_sum");
    for (int round = 0; round < 2; round++)
        CHECK(sum(1, 2, 4, 8, 16, 32) == 60);
}
#endif
