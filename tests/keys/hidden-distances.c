#include "tests/support/harness.h"

#if IN_MAIN
int main(void)
{
    char *first = look_up(RTLD_DEFAULT, "one_functions");
    for (long i = 0; i < 4096; i++)
        CHECK(((callback_fn *)(first + 63 * i))(0) == 7);
    puts("reached");
}
#endif
