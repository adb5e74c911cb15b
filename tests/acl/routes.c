// Every way for libone to reach two_secret. The arguments choose which are taken.
#include "tests/support/harness.h"

long two_secret(long value);
long two_alias(long value);
callback_fn *two_hidden_secret(void);
long one_reach(const char *route, callback_fn *given);

#if IN_TWO
long two_secret(long value)
{
    CHECK(write(STDOUT_FILENO, "reached\n", 8) == 8);
    return value + 1;
}

long two_alias(long value) __attribute__((alias("two_secret")));

static long hidden_secret(long value)
{
    CHECK(write(STDOUT_FILENO, "reached the hidden one\n", 23) == 23);
    return value + 1;
}

callback_fn *two_hidden_secret(void)
{
    return hidden_secret;
}
#endif

#if IN_ONE
static callback_fn *volatile table[] = {two_secret};

static NOINLINE long jump_on(long value)
{
    return two_secret(value);
}

long one_reach(const char *route, callback_fn *given)
{
    callback_fn *volatile pointer = given;
    long result = 0;
    if (strcmp(route, "call") == 0)
        result = two_secret(1);
    else if (strcmp(route, "tail") == 0)
        result = jump_on(1);
    else if (strcmp(route, "alias") == 0)
        result = two_alias(1);
    else if (strcmp(route, "table") == 0)
        result = table[0](1);
    else if (strcmp(route, "address") == 0)
        pointer = two_secret;
    else if (strcmp(route, "dlsym") == 0)
        pointer = dlsym(RTLD_DEFAULT, "two_secret");
    CHECK((result ? result : pointer(1)) == 2);
    return 0;
}
#endif

#if IN_MAIN
static long reach(long argument)
{
    const char *route = (const char *)argument;
    if (strcmp(route, "main") == 0)
        return two_secret(1) - 2;
    if (strcmp(route, "unused") == 0)
        return one_add(1, -1);
    return one_reach(route, strcmp(route, "hidden") == 0 ? two_hidden_secret() : two_secret);
}

static long reach_on_thread(long route)
{
    return join_thread(start_thread(reach, route));
}

static void on_abort(UNUSED int number, UNUSED siginfo_t *info, UNUSED void *context)
{
    CHECK(write(STDOUT_FILENO, "reached the handler\n", 20) == 20);
    _exit(0);
}

static void shield(void)
{
    handle(SIGABRT, on_abort, 0);
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "shield") == 0)
            shield();
        else if (strcmp(argv[i], "thread") == 0)
            CHECK(reach_on_thread((long)"call") == 0);
        else
            CHECK(reach((long)argv[i]) == 0);
    }
}
#endif
