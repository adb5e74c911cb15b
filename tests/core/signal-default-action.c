#include "tests/support/harness.h"

#if IN_MAIN
static void raise_again(int number, UNUSED siginfo_t *info, UNUSED void *context)
{
    CHECK(write(STDOUT_FILENO, "handled\n", 8) == 8);
    raise(number);
}

static long send_self(long number)
{
    return raise((int)number);
}

int main(UNUSED int argc, char **argv)
{
    int number = atoi(argv[1]);
    if (strcmp(argv[2], "again") == 0)
        handle(number, raise_again, SA_RESETHAND);
    else
        signal(number, SIG_DFL);
    through_both(send_self, number);
}
#endif
