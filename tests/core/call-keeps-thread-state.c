#include "tests/support/harness.h"

#include <fenv.h>

void one_swap_state(void);

#if IN_ONE
void one_swap_state(void)
{
    CHECK(errno == EDOM && fegetround() == FE_UPWARD);
    fesetround(FE_DOWNWARD);
    errno = ERANGE;
}
#endif

#if IN_MAIN
static long cross_twice(UNUSED long unused)
{
    for (int i = 0; i < 2; i++) {
        fesetround(FE_UPWARD);
        errno = EDOM;
        one_swap_state();
        CHECK(errno == ERANGE && fegetround() == FE_DOWNWARD);
    }
    return 0;
}

int main(void)
{
    CHECK(errno == 0);
    cross_twice(0);
    join_thread(start_thread(cross_twice, 0));
}
#endif
