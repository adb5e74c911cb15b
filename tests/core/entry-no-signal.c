#include "tests/support/harness.h"

callback_fn one_long_loop, one_after_push, one_tight_loop, one_two_switches, one_after_padding,
    one_without_padding, one_compared;

#if IN_MAIN
int main(void)
{
    callback_fn *volatile functions[] = {one_long_loop,    one_after_push,    one_tight_loop,
                                         one_two_switches, one_after_padding, one_without_padding,
                                         one_compared};
    const long expected[] = {420, 28, 7, 12, 7, 420, 7};
    for (int i = 0; i < COUNT(functions); i++) {
        /* A trap is an invalid byte in place of the first instruction. */
        CHECK(*(const volatile unsigned char *)functions[i] != 0x06);
        CHECK(functions[i](7) == expected[i] && two_call(functions[i], 7) == expected[i]);
    }
}
#endif
