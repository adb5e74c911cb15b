#include "tests/support/harness.h"

long one_read(int descriptor);

#if IN_ONE
long one_read(int descriptor)
{
    char byte;
    return read(descriptor, &byte, 1) == 1 ? byte : -errno;
}
#endif

#if IN_MAIN
static int ends[2];
static volatile long ticks, tick_that_writes;

static void on_tick(UNUSED int number, UNUSED siginfo_t *info, UNUSED void *context)
{
    ticks = two_add(ticks, 1);
    if (ticks == tick_that_writes)
        CHECK(write(ends[1], "x", 1) == 1);
}

int main(void)
{
    CHECK(pipe(ends) == 0);
    handle(SIGALRM, on_tick, 0);
    set_timer(5000);
    CHECK(one_read(ends[0]) == -EINTR);
    handle(SIGALRM, on_tick, SA_RESTART);
    tick_that_writes = ticks + 5;
    CHECK(one_read(ends[0]) == 'x');
    set_timer(0);
}
#endif
