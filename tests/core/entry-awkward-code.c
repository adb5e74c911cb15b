#include "tests/support/harness.h"

long one_loop(long count, long total);
long one_short_loop(long count);
long one_branch(long a, long b, long c, long count);
long one_relative(void);
long one_falls_through(long value);
long one_fallen_into(long value);
long one_undescribed(long value);
bool one_knows_return_address(void);
long one_calls_first(callback_fn *callback);

#if IN_MAIN
static long five(UNUSED long unused)
{
    return 5;
}

int main(void)
{
    for (long round = 0; round < 2; round++) {
        CHECK(one_loop(4, 100) == 110);
        CHECK(one_short_loop(5) == 5);
        CHECK(one_branch(0, 0, 0, round) == (round ? 1 : 2));
        CHECK(one_relative() == 1234);
        CHECK(one_falls_through(1) == 12);
        CHECK(one_fallen_into(1) == 11);
        CHECK(one_undescribed(1) == 1001);
        CHECK(one_knows_return_address());
        CHECK(one_calls_first(five) == 5);
    }
}
#endif
