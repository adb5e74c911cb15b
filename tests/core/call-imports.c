#include "tests/support/harness.h"

#if IN_MAIN
int main(void)
{
    for (long i = 0; i < 1000; i++)
        CHECK(one_add(i, 1) == i + 1);
    for (long i = 0; i < 100; i++)
        CHECK(through_both(twice, i) == 2 * i);
}
#endif
