#include "tests/support/harness.h"

#if IN_PLUGIN
long one_add(long a, long b)
{
    long (*next)(long, long) = dlsym(RTLD_NEXT, "one_add");
    return next(a, b) + 100;
}

int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    __typeof__(sigaction) *next = dlsym(RTLD_NEXT, "sigaction");
    return next(number, action, old);
}
#endif

#if IN_MAIN
static void on_signal(UNUSED int number, UNUSED siginfo_t *info, UNUSED void *context)
{
    printf("%ld\n", one_add(1, 2));
}

int main(void)
{
    handle(SIGUSR1, on_signal, 0);
    return raise(SIGUSR1);
}
#endif
