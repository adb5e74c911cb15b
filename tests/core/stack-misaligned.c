#include "tests/support/harness.h"

long call_misaligned(long a, long b, long misalignment);

#if IN_MAIN
static long cross(long misalignment)
{
    CHECK(call_misaligned(1, 2, misalignment) == 3 && call_misaligned(3, 4, misalignment) == 7);
    return 0;
}

int main(void)
{
    cross(8);
    join_thread(start_thread(cross, 4));
}
#endif
