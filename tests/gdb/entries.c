#include "tests/support/harness.h"

#if IN_MAIN
int one_nothing(int), one_zero(int), one_same(int), one_next(int), one_add_two(int);
long one_set_limit(long resource, const void *limit);

int main(void)
{
    static int (*volatile const functions[])(int) = {one_zero, one_same, one_next, one_add_two};
    long seen = 0;
    for (int i = 0; i < COUNT(functions); i++) {
        one_nothing(0);
        seen = 10 * seen + functions[i](i + 1);
    }
    CHECK(one_set_limit(-1, NULL) < 0);
    printf("seen %ld\n", seen);
}
#endif
