#include "tests/support/harness.h"

long one_recurse(long depth);

static long recurse(long depth)
{
    volatile long frame[8] = {depth};
    return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

#if IN_ONE
long one_recurse(long depth)
{
    return recurse(depth);
}
#endif

#if IN_MAIN
static sigjmp_buf recovery;

static long recurse_across(long depth)
{
    return through_both(recurse_across, depth + 1) + 1;
}

static void on_overflow(UNUSED int number, UNUSED siginfo_t *info, UNUSED void *context)
{
    CHECK(write(STDOUT_FILENO, "overflow\n", 9) == 9);
    siglongjmp(recovery, 1);
}

static NOINLINE bool overflows(callback_fn *function)
{
    if (sigsetjmp(recovery, 1))
        return true;
    return function(0) < 0;
}

static long overflow_each(UNUSED long unused)
{
    static char alternate[64 * KIB];
    use_alternate_stack(alternate, sizeof alternate);
    uintptr_t tops = stack_tops();
    CHECK(overflows(recurse) && stack_tops() == tops);
    CHECK(overflows(one_recurse) && stack_tops() == tops);
    CHECK(overflows(recurse_across) && stack_tops() == tops);
    return 0;
}

int main(void)
{
    handle(SIGSEGV, on_overflow, SA_ONSTACK);
    overflow_each(0);
    join_thread(start_thread(overflow_each, 0));
}
#endif
