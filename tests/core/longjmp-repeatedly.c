#include "tests/support/harness.h"

#if IN_MAIN
static jmp_buf target;

static long jump(UNUSED long unused)
{
    longjmp(target, 1);
}

int main(void)
{
    uintptr_t tops = stack_tops();
    long peak = process_status("VmHWM");
    static long jumps;
    setjmp(target);
    if (jumps++ < 1000000)
        CHECK(!through_both(jump, 1) && !"reached");
    CHECK(stack_tops() == tops && process_status("VmHWM") < peak + 2048);
}
#endif
