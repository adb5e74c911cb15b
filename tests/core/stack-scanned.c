#include "tests/support/harness.h"

long one_hold(callback_fn *callback);
long one_count_roots(long unused);

#if IN_ONE
#define ROOT 0x7007700770077007
extern void *__libc_stack_end;

long one_hold(callback_fn *callback)
{
    volatile long root = ROOT;
    return callback(0) + root - ROOT;
}

long one_count_roots(UNUSED long unused)
{
    long found = 0;
    CHECK((uintptr_t)__libc_stack_end - STACK_ADDRESS() < MIB);
    for (const volatile long *word = (long *)STACK_ADDRESS(); word < (long *)__libc_stack_end;
         word++)
        found += *word == ROOT;
    return found;
}
#endif

#if IN_MAIN
static long collect(long unused)
{
    return one_count_roots(unused) > 0;
}

int main(void)
{
    CHECK(one_hold(collect));
}
#endif
