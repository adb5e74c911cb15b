#include "tests/support/harness.h"

#if IN_TWO
__attribute__((constructor)) static void start_two(void)
{
    puts("two starts");
}

__attribute__((destructor)) static void stop_two(void)
{
    puts("two stops");
}
#endif

#if IN_ONE
__attribute__((constructor(200))) static void start_one_early(int argc, char **argv, char **envp)
{
    CHECK(envp == argv + argc + 1);
    printf("one starts early with %s: %ld\n", argv[1], two_add(1, 0));
}

__attribute__((constructor)) static void start_one(void)
{
    printf("one starts: %ld\n", two_add(1, 1));
}

__attribute__((destructor)) static void stop_one(void)
{
    printf("one stops: %ld\n", two_add(1, 2));
}

__attribute__((destructor(200))) static void stop_one_late(void)
{
    printf("one stops late: %ld\n", two_add(1, 3));
}
#endif

#if IN_MAIN
static void before_all(void)
{
    printf("before all: %ld\n", one_add(0, 0));
}

__attribute__((used, section(".preinit_array"))) static void (*const preinit)(void) = before_all;

__attribute__((constructor)) static void start_main(void)
{
    printf("main starts: %ld\n", one_add(0, 1));
}

__attribute__((destructor)) static void stop_main(void)
{
    printf("main stops: %ld\n", one_add(0, 2));
}

int main(void)
{
    puts("main runs");
}
#endif
