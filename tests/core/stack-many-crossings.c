#include "tests/support/harness.h"

long one_descend(long levels);

#if IN_MAIN
static long descend(long levels)
{
    CHECK(one_descend(levels) == levels);
    return 0;
}

int main(void)
{
    // Each level takes 16 bytes, so this nearly fills the native stack.
    descend(480000);
    join_thread(start_thread(descend, 480000));
}
#endif
