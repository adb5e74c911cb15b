// The program of the command-line tests. It crosses, says whether it has compartments, and then
// ends as its arguments say.
#include "tests/support/harness.h"

#include <fcntl.h>

#if IN_MAIN
static long cross(long times)
{
    for (long i = 0; i < times; i++)
        CHECK(through_both(twice, i) == 2 * i);
    return 0;
}

static void close_descriptors(void)
{
    closefrom(STDERR_FILENO + 1);
    // Whatever number Cloison had now names a file of the program's.
    int own = open("own-file", O_WRONLY | O_CREAT, 0644);
    for (int number = own + 1; number < 1024; number++)
        dup2(own, number);
}

static void obey(const char *order, char **rest)
{
    if (strcmp(order, "exit") == 0)
        exit(atoi(*rest));
    if (strcmp(order, "_exit") == 0)
        _exit(atoi(*rest));
    if (strcmp(order, "kill") == 0)
        kill(getpid(), atoi(*rest));
    if (strcmp(order, "exec") == 0)
        _exit(execvp(*rest, rest) ? 99 : 0);
    if (strcmp(order, "chdir") == 0)
        CHECK(chdir("/") == 0);
    if (strcmp(order, "close") == 0) {
        close_descriptors();
        cross(1);
    }
    if (strcmp(order, "thread") == 0)
        join_thread(start_thread(cross, 2));
    if (strcmp(order, "fork") == 0) {
        pid_t child = fork();
        if (child == 0)
            exit((int)cross(100));
        CHECK(wait_for(child) == 0);
    }
}

int main(int argc, char **argv)
{
    cross(3);
    puts(stacks_are_separate() ? "compartments" : "native");
    fflush(stdout);
    if (argc > 1)
        obey(argv[1], argv + 2);
}
#endif
