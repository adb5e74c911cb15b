#include "tests/support/harness.h"

#if IN_PLUGIN
static void report(void)
{
    printf("the plugin's handler runs: %ld\n", one_add(1, 1));
    fflush(stdout);
}

__attribute__((constructor)) static void start(void)
{
    CHECK(atexit(report) == 0 && pthread_atfork(report, report, report) == 0);
}
#endif

#if IN_MAIN
static void fork_and_exit(void)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0)
        _exit(3);
    CHECK(wait_for(child) == 3);
}

int main(void)
{
    // The child's lines would race with the parent's if they differed.
    void *plugin = open_plugin();
    fork_and_exit();
    CHECK(dlclose(plugin) == 0);
    puts("closed");
    fork_and_exit();
}
#endif
