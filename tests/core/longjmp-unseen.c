#include "tests/support/harness.h"

long two_jump(long target);

#if IN_TWO
long two_jump(long target)
{
    __builtin_longjmp((void **)target, 1);
}
#endif

#if IN_MAIN
static long jump(long target)
{
    __builtin_longjmp((void **)target, 1);
}

static NOINLINE bool is_left_by(callback_fn *jumper)
{
    void *target[5];
    if (__builtin_setjmp(target))
        return true;
    through_both(jumper, (long)target);
    return false;
}

int main(UNUSED int argc, char **argv)
{
    callback_fn *jumper = strcmp(argv[1], "library") == 0 ? two_jump : jump;
    uintptr_t tops = stack_tops();
    long peak = process_status("VmHWM");
    for (int i = 0; i < 100000; i++)
        CHECK(is_left_by(jumper));
    CHECK(one_add(1, 2) == 3);
    CHECK(stack_tops() == tops && process_status("VmHWM") < peak + 2048);
}
#endif
