#include "tests/support/harness.h"

long chosen_locally(long value);
long chosen_elsewhere(long a, long b);

#if IN_ONE
static long add_one(long value)
{
    return two_add(value, 1);
}

__attribute__((used)) static callback_fn *choose_locally(void)
{
    return add_one;
}

__attribute__((used)) static __typeof__(two_add) *choose_elsewhere(void)
{
    return two_add;
}

long chosen_locally(long value) __attribute__((ifunc("choose_locally")));
long chosen_elsewhere(long a, long b) __attribute__((ifunc("choose_elsewhere")));
#endif

#if IN_MAIN
int main(void)
{
    callback_fn *volatile pointer = chosen_locally;
    for (long i = 0; i < 100; i++)
        CHECK(chosen_locally(i) == i + 1 && pointer(i) == i + 1);
    for (long i = 0; i < 50; i++)
        CHECK(chosen_elsewhere(i, 2) == i + 2);
}
#endif
