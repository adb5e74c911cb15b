#include "tests/support/harness.h"

#define MODEL(name) __attribute__((tls_model(name)))

extern __thread long general MODEL("global-dynamic");
extern __thread long initial MODEL("initial-exec");
extern __thread long of_program;
long one_bump(long *addresses[3]);

#if IN_ONE
__thread long general MODEL("global-dynamic") = 1;
__thread long initial MODEL("initial-exec") = 2;
static __thread long local MODEL("local-dynamic") = 4;

long one_bump(long *addresses[3])
{
    CHECK(addresses[0] == &general && addresses[1] == &initial && addresses[2] == &of_program);
    general += 10;
    initial += 10;
    of_program += 10;
    return local += 10;
}
#endif

#if IN_MAIN
__thread long of_program = 3;

static long bump_twice(UNUSED long unused)
{
    long *addresses[] = {&general, &initial, &of_program};
    for (long step = 10; step <= 20; step += 10) {
        CHECK(one_bump(addresses) == 4 + step);
        CHECK(general == 1 + step && initial == 2 + step && of_program == 3 + step);
    }
    return 0;
}

int main(void)
{
    pthread_t first = start_thread(bump_twice, 0), second = start_thread(bump_twice, 0);
    bump_twice(0);
    join_thread(first);
    join_thread(second);
}
#endif
