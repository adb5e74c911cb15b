// A caged library makes the same calls again and again, each from one place.
#include <setjmp.h>

#include "tests/support/harness.h"

#define ROUNDS 3

void one_repeat(void (*callback)(void));

#if IN_ONE
void one_repeat(void (*callback)(void))
{
    for (volatile int round = 0; round < ROUNDS; round++) {
        jmp_buf place;
        memset(place, 0, sizeof place);
        // A new function's first call is checked, and needs the buffer to have been signed.
        if (!setjmp(place))
            round ? _longjmp(place, 1) : longjmp(place, 1);
        callback();
    }
}
#endif

#if IN_MAIN
static int calls;

static void count(void)
{
    calls++;
}

int main(void)
{
    one_repeat(count);
    CHECK(calls == ROUNDS);
    puts("reached");
}
#endif
