#include "tests/support/harness.h"

long one_check_bounds(long least_size);
long two_check_bounds(long least_size);

static inline long check_bounds(long least_size)
{
    pthread_attr_t attributes;
    void *base;
    size_t size;
    CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
    CHECK(pthread_attr_getstack(&attributes, &base, &size) == 0);
    CHECK(pthread_attr_destroy(&attributes) == 0);
    uintptr_t left = STACK_ADDRESS() - (uintptr_t)base;
    CHECK(left < size && left > (size_t)least_size);
    // What is reported can be used; a stack that may grow without end is only sampled.
    return use_stack((left < 16 * MIB ? left : 16 * MIB) - 16 * KIB);
}

#if IN_TWO
long two_check_bounds(long least_size)
{
    return check_bounds(least_size);
}
#endif

#if IN_ONE
long one_check_bounds(long least_size)
{
    return check_bounds(least_size) + two_check_bounds(least_size);
}
#endif

#if IN_MAIN
static void *check_all(void *least_size)
{
    CHECK(check_bounds((long)least_size) + one_check_bounds((long)least_size) > 0);
    return NULL;
}

int main(void)
{
    check_all((void *)(7 * MIB));
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, check_all, (void *)(7 * MIB)) == 0);
    join_thread(thread);

    static char supplied[MIB] __attribute__((aligned(4096)));
    pthread_attr_t attributes;
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstack(&attributes, supplied, sizeof supplied) == 0);
    CHECK(pthread_create(&thread, &attributes, check_all, (void *)(900 * KIB)) == 0);
    join_thread(thread);
}
#endif
