#include "tests/support/harness.h"

long one_register_and_leave(long status);
long two_leave(long status);

#if IN_TWO
static void two_at_exit(void)
{
    printf("two's handler: %ld\n", one_add(2, 0));
}

long two_leave(long status)
{
    CHECK(atexit(two_at_exit) == 0);
    exit((int)status);
}
#endif

#if IN_ONE
static void one_at_exit(void)
{
    printf("one's handler: %ld\n", two_add(1, 0));
}

__attribute__((destructor)) static void stop_one(void)
{
    printf("one's destructor: %ld\n", two_call(twice, 0));
}

long one_register_and_leave(long status)
{
    CHECK(atexit(one_at_exit) == 0);
    return two_leave(status);
}
#endif

#if IN_MAIN
static void main_at_exit(int status, void *local)
{
    printf("main's handler: %ld\n", one_add(status, *(long *)local));
}

static long leave(long status)
{
    return one_register_and_leave(status);
}

int main(void)
{
    long still_alive = 100;
    CHECK(on_exit(main_at_exit, &still_alive) == 0);
    return (int)through_both(leave, 7) + 1;
}
#endif
