#include "tests/support/harness.h"

callback_fn one_nothing, one_zero, one_same, one_next, one_jump;
extern callback_fn *const one_hidden[4];

#if IN_MAIN
int main(int count, UNUSED char **words)
{
    if (count > 1)
        return puts(*(const uint8_t *)one_hidden[0] == 0xc3 ? "ret" : "trap") < 0;
    callback_fn *volatile exported[] = {one_nothing, one_zero, one_same, one_next, one_jump};
    const long expected[] = {0, 0, 7, 8, 8};
    for (int round = 0; round < 10; round++) {
        one_nothing(7);
        CHECK(one_zero(7) == 0 && one_same(7) == 7 && one_next(7) == 8 && one_jump(7) == 8);
        for (int i = 0; i < 5; i++) {
            long direct = exported[i](7), relayed = two_call(exported[i], 7);
            CHECK(i == 0 || (direct == expected[i] && relayed == expected[i]));
        }
        for (int i = 0; i < 4; i++) {
            long direct = one_hidden[i](7), relayed = two_call(one_hidden[i], 7);
            CHECK(i == 0 || (direct == expected[i] && relayed == expected[i]));
        }
        // Also while every signal is blocked, which a fallback that traps must allow for.
        sigset_t all, before;
        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, &before);
        CHECK(two_call(one_zero, 7) == 0);
        sigprocmask(SIG_SETMASK, &before, NULL);
    }
}
#endif
