#include "tests/support/harness.h"

void one_record_bounds(void);
long one_is_within_bounds(long unused);

#if IN_ONE
static void *base;
static size_t size;

void one_record_bounds(void)
{
    pthread_attr_t attributes;
    CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
    CHECK(pthread_attr_getstack(&attributes, &base, &size) == 0);
}

long one_is_within_bounds(UNUSED long unused)
{
    return STACK_ADDRESS() - (uintptr_t)base < size;
}
#endif

#if IN_MAIN
static long reenter(long unused)
{
    CHECK(one_is_within_bounds(unused));
    return 0;
}

static void on_signal(UNUSED int number)
{
    reenter(0);
}

static void coroutine(void)
{
    CHECK(!one_is_within_bounds(0));
}

int main(void)
{
    one_record_bounds();
    one_call(reenter, 0);
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);

    static char stack[256 * KIB];
    ucontext_t context, home;
    make_coroutine(&context, coroutine, stack, sizeof stack, &home);
    CHECK(swapcontext(&home, &context) == 0);
    reenter(0);
}
#endif
