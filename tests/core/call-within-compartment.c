#include "tests/support/harness.h"

long one_work(void);

#if IN_ONE
static long where(UNUSED long value)
{
    return (long)STACK_ADDRESS();
}

long one_work(void)
{
    for (long i = 0; i < 100; i++) {
        CHECK(one_add(i, i) == one_call(twice, i));
        CHECK(STACK_ADDRESS() - one_call(where, 0) < 512);
    }
    return 1;
}
#endif

#if IN_MAIN
int main(void)
{
    CHECK(one_work() == 1);
}
#endif
