#include "tests/support/harness.h"

void one_fill(long *from_main);
void two_fill(long *from_main, long *from_one);

#if IN_TWO
void two_fill(long *from_main, long *from_one)
{
    *from_main += 10;
    CHECK(sscanf("200", "%ld", from_one) == 1);
}
#endif

#if IN_ONE
void one_fill(long *from_main)
{
    long local = 0;
    two_fill(from_main, &local);
    *from_main += local;
}
#endif

#if IN_MAIN
int main(void)
{
    long local = 1;
    one_fill(&local);
    CHECK(local == 211);
}
#endif
