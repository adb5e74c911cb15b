#include "tests/support/harness.h"

#include <stdexcept>

#if IN_MAIN
static long fail(long)
{
    throw std::runtime_error("it failed");
}

static long promise_not_to(long) noexcept
{
    return through_both(fail, 0);
}

int main(int, char **argv)
{
    if (strcmp(argv[1], "uncaught") == 0)
        return int(through_both(fail, 0));
    try {
        through_both(promise_not_to, 0);
    } catch (...) {
        puts("caught");
    }
}
#endif
