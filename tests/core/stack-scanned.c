#include "tests/support/harness.h"

long one_hold(callback_fn *callback);
long one_hold_in_register(callback_fn *callback, long offset);
long one_count_roots(long offset);

#if IN_ONE
#define ROOT 0x7007700770077007
extern void *__libc_stack_end;

long one_hold(callback_fn *callback)
{
    volatile long root = ROOT;
    return callback(0) + root - ROOT;
}

long one_hold_in_register(callback_fn *callback, long offset)
{
    register long root __asm__("r12") = ROOT ^ offset;
    OPAQUE(root);
    long found = callback(offset);
    OPAQUE(root);
    return found;
}

long one_count_roots(long offset)
{
    long found = 0;
    CHECK((uintptr_t)__libc_stack_end - STACK_ADDRESS() < MIB);
    for (const volatile long *word = (long *)STACK_ADDRESS(); word < (long *)__libc_stack_end;
         word++)
        found += (*word ^ ROOT) == offset;
    return found;
}
#endif

#if IN_MAIN
static long collect(long offset)
{
    /* Natively, this is what puts the register on the stack. */
    __asm__ volatile("" : : : "r12");
    return one_count_roots(offset) > 0;
}

int main(void)
{
    CHECK(one_hold(collect));
    for (long offset = 1; offset <= 3; offset++)
        CHECK(one_hold_in_register(collect, offset));
}
#endif
