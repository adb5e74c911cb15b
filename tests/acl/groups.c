#include "tests/support/harness.h"

#if IN_MAIN
int main(void)
{
    CHECK(through_both(twice, 21) == 42);
    uintptr_t own = STACK_ADDRESS(), one = one_stack(), two = two_stack();
    printf("%s %s\n", distance(own, one) < 4 * KIB ? "shared" : "apart",
           distance(one, two) < 4 * KIB ? "shared" : "apart");
}
#endif
