#include "tests/support/harness.h"

long one_look_up(long index);

#if IN_MAIN
int main(void)
{
    CHECK(one_look_up(2) == 42);
}
#endif
