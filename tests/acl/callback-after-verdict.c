#include "tests/support/harness.h"

void one_sort(int (*compare)(const void *, const void *));

#if IN_ONE
static int compare_own(UNUSED const void *left, UNUSED const void *right)
{
    return 0;
}

void one_sort(int (*compare)(const void *, const void *))
{
    int numbers[2] = {0};
    qsort(numbers, 2, sizeof *numbers, compare ?: compare_own);
}
#endif

#if IN_MAIN
static int compare_foreign(UNUSED const void *left, UNUSED const void *right)
{
    return 0;
}

int main(int count, UNUSED char **arguments)
{
    for (int i = 0; i < 3; i++)
        one_sort(NULL);
    if (count > 1)
        one_sort(compare_foreign);
    puts("reached");
}
#endif
