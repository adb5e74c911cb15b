#include "tests/support/harness.h"

long one_protect(callback_fn *callback);
long one_fail(long value);

#if IN_ONE
static jmp_buf recovery;

long one_protect(callback_fn *callback)
{
    if (setjmp(recovery) == 0)
        two_call(callback, 0);
    return two_add(40, 2);
}

long one_fail(UNUSED long unused)
{
    longjmp(recovery, 1);
}
#endif

#if IN_MAIN
#define DEPTH 3
static jmp_buf levels[DEPTH + 1];
static long chosen;

static long descend(long level)
{
    if (setjmp(levels[level]))
        return 100 * level;
    if (level == DEPTH)
        longjmp(levels[chosen], 1);
    return through_both(descend, level + 1) + 1;
}

static long fail_deeper(long levels_left)
{
    return (levels_left ? through_both(fail_deeper, levels_left - 1) : one_fail(0)) + 1;
}

static long fail(UNUSED long unused)
{
    return fail_deeper(3);
}

int main(void)
{
    uintptr_t tops = stack_tops();
    for (chosen = 0; chosen <= DEPTH; chosen++)
        CHECK(descend(0) == 101 * chosen);
    CHECK(one_protect(fail) == 42);
    CHECK(one_add(1, 1) == 2 && one_add(2, 2) == 4);
    CHECK(stack_tops() == tops);
}
#endif
