#include "tests/support/harness.h"

long one_sort(int (*compare)(const void *, const void *));

#if IN_ONE
long one_sort(int (*compare)(const void *, const void *))
{
    long numbers[] = {two_add(1, 2), 2, 1};
    qsort(numbers, COUNT(numbers), sizeof *numbers, compare);
    return numbers[0];
}
#endif

#if IN_MAIN
static jmp_buf target;

static int give_up(UNUSED const void *a, UNUSED const void *b)
{
    longjmp(target, 1);
}

static NOINLINE bool sort_is_left(void)
{
    if (setjmp(target))
        return true;
    one_sort(give_up);
    return false;
}

static long sort_often(UNUSED long unused)
{
    uintptr_t tops = stack_tops();
    for (int i = 0; i < 100; i++)
        CHECK(sort_is_left());
    CHECK(stack_tops() == tops);
    return 0;
}

int main(void)
{
    sort_often(0);
    join_thread(start_thread(sort_often, 0));
}
#endif
