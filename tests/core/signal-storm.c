#include "tests/support/harness.h"

double one_mix(long a, long b, long c, long d, long e, long f, long g, double h);

#if IN_ONE
double one_mix(long a, long b, long c, long d, long e, long f, long g, double h)
{
    return a + b + c + d + e + f + g + h;
}
#endif

#if IN_MAIN
#define TICKS 2000
static long ticks;

static long cross(long value)
{
    CHECK(through_both(twice, value) == 2 * value);
    CHECK(one_mix(1, 2, 3, 4, 5, 6, value, 0.5) == 21.5 + value);
    return value + 1;
}

static void on_tick(UNUSED int number, UNUSED siginfo_t *info, UNUSED void *context)
{
    CHECK(through_both(use_stack, 2 * KIB) + one_use_stack(2 * KIB) == 4 * KIB);
    // On a slow machine the handler might otherwise leave the loop no time to end.
    if (cross(__atomic_fetch_add(&ticks, 1, __ATOMIC_RELAXED)) == TICKS)
        set_timer(0);
}

static long cross_until_done(long value)
{
    while (__atomic_load_n(&ticks, __ATOMIC_RELAXED) < TICKS)
        value = call_with_marked_registers(cross, value);
    return 0;
}

int main(void)
{
    handle(SIGALRM, on_tick, SA_RESTART);
    pthread_t other = start_thread(cross_until_done, 0);
    set_timer(50);
    cross_until_done(0);
    join_thread(other);
}
#endif
