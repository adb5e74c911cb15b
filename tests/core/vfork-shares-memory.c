#include "tests/support/harness.h"

#if IN_MAIN
static volatile long shared;

static long become(long path)
{
    shared = one_add(shared, 1);
    execl((const char *)path, "main", "child", NULL);
    _exit(errno == ENOENT ? 43 : 1);
}

static long run_child(long path)
{
    uintptr_t tops = stack_tops();
    long before = shared;
    pid_t child = vfork();
    if (child == 0)
        _exit((int)through_both(become, path));
    CHECK(shared == before + 1 && stack_tops() == tops);
    CHECK(through_both(twice, 4) == 8);
    return wait_for(child);
}

int main(int argc, UNUSED char **argv)
{
    if (argc > 1)
        return stacks_are_separate() == under_cloison() ? 42 : 1;
    const char *paths[] = {"./main", "./absent"};
    for (int i = 0; i < 2; i++) {
        CHECK(call_with_marked_registers(run_child, (long)paths[i]) == 42 + i);
        CHECK(through_both(run_child, (long)paths[i]) == 42 + i);
        CHECK(join_thread(start_thread(run_child, (long)paths[i])) == 42 + i);
    }
}
#endif
