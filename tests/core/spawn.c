#include "tests/support/harness.h"

#include <spawn.h>

#if IN_MAIN
static char *arguments[] = {"main", "child", NULL};

static void spawn_each_way(void)
{
    pid_t child;
    CHECK(posix_spawn(&child, "./absent", NULL, NULL, arguments, environ) == ENOENT);
    CHECK(posix_spawn(&child, "./main", NULL, NULL, arguments, environ) == 0);
    CHECK(wait_for(child) == 42);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addclosefrom_np(&actions, 3);
    CHECK(posix_spawnp(&child, "./main", &actions, NULL, arguments, environ) == 0);
    CHECK(wait_for(child) == 42);
    posix_spawn_file_actions_destroy(&actions);

    CHECK(WEXITSTATUS(system("./main child")) == 42);
    FILE *output = popen("echo y; ./main child", "r");
    CHECK(output && getc(output) == 'y' && WEXITSTATUS(pclose(output)) == 42);
}

static long spawn_often(UNUSED long unused)
{
    spawn_each_way();
    long mappings = count_mappings(), size = process_status("VmSize");
    for (int i = 0; i < 3; i++)
        spawn_each_way();
    CHECK(count_mappings() == mappings && process_status("VmSize") == size);
    return 5;
}

int main(int argc, UNUSED char **argv)
{
    if (argc > 1)
        return stacks_are_separate() == under_cloison() ? 42 : 1;
    uintptr_t tops = stack_tops();
    CHECK(through_both(spawn_often, 0) == 5 && stack_tops() == tops);
}
#endif
