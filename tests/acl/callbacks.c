#include "tests/support/harness.h"

#if IN_ONE
static void on_signal(UNUSED int number)
{
    CHECK(two_add(1, 1) == 2);
}

__attribute__((constructor)) static void start(UNUSED int argc, UNUSED char **argv,
                                               char **environment)
{
    signal(SIGUSR1, on_signal);
    for (; *environment; environment++)
        if (strcmp(*environment, "EARLY=yes") == 0)
            CHECK(two_add(1, 1) == 2);
}
#endif

#if IN_MAIN
int main(UNUSED int argc, char **argv)
{
    if (strcmp(argv[1], "callback") == 0)
        CHECK(one_call(twice, 2) == 4);
    if (strcmp(argv[1], "handler") == 0)
        raise(SIGUSR1);
    puts("reached");
}
#endif
