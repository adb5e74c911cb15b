/* ./main COUNT: libone makes calls of several shapes into libtwo, so many times. */
#include <stdarg.h>

#include "tests/support/harness.h"

long one_repeat(long count);
long one_forward(long a, long b, long c, long d, long e, long f, int on_stack);
int one_random(void);
long one_bare(void);
/* Its name says that it has no arguments, and its code that it may pass some on. */
long two_bare(void) __asm__("_ZN3two4bareEv");
void *two_caller(void);
long two_narrow(long a, long b, long c, long d, long e, long f, int on_stack);
long two_variadic(int count, ...);

#if IN_TWO
void *two_caller(void)
{
    return __builtin_return_address(0);
}

static long five(void)
{
    return 5;
}

long two_bare(void)
{
    long (*next)(void) = five;
    OPAQUE(next);
    return next();
}

long two_narrow(long a, long b, long c, long d, long e, long f, int on_stack)
{
    return a + b + c + d + e + f + on_stack;
}

long two_variadic(int count, ...)
{
    va_list list;
    va_start(list, count);
    long sum = 0;
    while (count--)
        sum += va_arg(list, int);
    va_end(list);
    return sum;
}
#endif

#if IN_ONE
/* Never called. That it expects a result in rcx must not slow the library's other calls. */
__asm__(".text; relying: .cfi_startproc; call *%rdi; mov %rcx, %rax; ret; .cfi_endproc");

long one_forward(long a, long b, long c, long d, long e, long f, int on_stack)
{
    return two_narrow(a, b, c, d, e, f, on_stack);
}

long one_bare(void)
{
    return two_bare();
}

int one_random(void)
{
    return rand();
}

long one_repeat(long count)
{
    long sum = 0;
    void *last = NULL;
    for (int i = 0; i < count; i++) {
        /* If the first call does not cross, as from a cage, nor must the rest. */
        void *caller = two_caller();
        sum += caller == last;
        last = caller;
        sum += two_narrow(1, 2, 3, 4, 5, 6, i) + two_variadic(7, 1, 2, 3, 4, 5, 6, i);
    }
    return sum;
}
#endif

#if IN_MAIN
int main(int count, char **words)
{
    CHECK(count == 2);
    long rounds = strtol(words[1], NULL, 10), sum = one_repeat(rounds);
    /* All end in a tail call. */
    for (int i = 0; i < rounds; i++)
        sum += one_random() % 7 + one_forward(1, 2, 3, 4, 5, 6, i) + one_bare();
    printf("%ld\n", sum);
}
#endif
