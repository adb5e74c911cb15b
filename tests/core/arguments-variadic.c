#include "tests/support/harness.h"

int one_log(const char *format, ...);
int two_log_list(const char *format, va_list list);
long one_sum(int count, ...);

#if IN_TWO
int two_log_list(const char *format, va_list list)
{
    return vprintf(format, list);
}
#endif

#if IN_ONE
int one_log(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    int length = two_log_list(format, list);
    va_end(list);
    return length;
}

long one_sum(int count, ...)
{
    va_list list;
    va_start(list, count);
    long sum = 0;
    while (count-- > 0)
        sum += va_arg(list, int);
    va_end(list);
    return sum;
}
#endif

#if IN_MAIN
#define TEN(...)                                                                                   \
    __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__,     \
        __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
#define MIXED                                                                                      \
    "%d %g %d %g %d %g %d %g %d %g %d %g %d %g %d %g %d %g %d %Lg\n", 1, .1, 2, .2, 3, .3, 4, .4,  \
        5, .5, 6, .6, 7, .7, 8, .8, 9, .9, 10, 1.5L
#define BOTH(reals, ...)                                                                           \
    CHECK(printf("%d %d %d %d %d" reals "\n", 1, 2, 3, 4, 5, ##__VA_ARGS__) ==                     \
          one_log("%d %d %d %d %d" reals "\n", 1, 2, 3, 4, 5, ##__VA_ARGS__))

int main(void)
{
    int (*volatile logger)(const char *, ...) = one_log;
    int length = printf(MIXED);
    CHECK(one_log(MIXED) == length && logger(MIXED) == length);
    BOTH("");
    BOTH(" %g", .1);
    BOTH(" %g %g", .1, .2);
    BOTH(" %g %g %g", .1, .2, .3);
    BOTH(" %g %g %g %g", .1, .2, .3, .4);
    BOTH(" %g %g %g %g %g", .1, .2, .3, .4, .5);
    BOTH(" %g %g %g %g %g %g", .1, .2, .3, .4, .5, .6);
    BOTH(" %g %g %g %g %g %g %g", .1, .2, .3, .4, .5, .6, .7);
    BOTH(" %g %g %g %g %g %g %g %g", .1, .2, .3, .4, .5, .6, .7, .8);
    BOTH(" %g %g %g %g %g %g %g %g %g", .1, .2, .3, .4, .5, .6, .7, .8, .9);
    CHECK(one_sum(1000, TEN(TEN(1, 2, 3, 4, 5, 6, 7, 8, 9, 10))) == 5500);
}
#endif
