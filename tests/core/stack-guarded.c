#include "tests/support/harness.h"

#if IN_MAIN
static bool are_joined(uintptr_t a, uintptr_t b)
{
    uintptr_t low = a < b ? a : b, high = a < b ? b : a;
    while (low < high && is_readable(low))
        low += 4 * KIB;
    return low >= high;
}

static long check_gaps(UNUSED long unused)
{
    uintptr_t stacks[] = {STACK_ADDRESS(), one_stack(), two_stack()};
    for (int i = 0; i < 3; i++)
        CHECK(are_joined(stacks[i], stacks[(i + 1) % 3]) == !under_cloison());
    return 0;
}

int main(void)
{
    check_gaps(0);
    join_thread(start_thread(check_gaps, 0));
}
#endif
