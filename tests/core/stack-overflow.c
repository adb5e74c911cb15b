#include "tests/support/harness.h"

long one_recurse(long depth);

#if IN_ONE
long one_recurse(long depth)
{
    volatile long frame[8] = {depth};
    return depth < 0 ? 0 : one_recurse(depth + 1) + frame[0];
}
#endif

#if IN_MAIN
static long recurse_across(long depth)
{
    return through_both(recurse_across, depth + 1) + 1;
}

int main(UNUSED int argc, char **argv)
{
    callback_fn *recurse = strcmp(argv[1], "within") == 0 ? one_recurse : recurse_across;
    if (strcmp(argv[2], "thread") == 0)
        join_thread(start_thread(recurse, 0));
    else
        recurse(0);
}
#endif
