#include "tests/support/harness.h"

#if IN_MAIN
static ucontext_t target;

static long jump(long count)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    ucontext_t copy = target;
    return setcontext(count % 2 ? &copy : &target);
}

static long jump_often(UNUSED long unused)
{
    static volatile long jumps;
    CHECK(getcontext(&target) == 0 && !is_blocked(SIGUSR1));
    return jumps++ < 10000 ? through_both(jump, jumps) - 1 : 0;
}

int main(void)
{
    uintptr_t tops = stack_tops();
    CHECK(call_with_marked_registers(jump_often, 0) == 0 && stack_tops() == tops);
}
#endif
