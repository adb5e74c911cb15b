#include "tests/support/harness.h"

#include <stdexcept>
#include <string>

long one_twelve(long, long, long, long, long, long, long, long, long, long, long, long last);
long one_forward(long value);
long two_throw(long value);

#if IN_TWO
long two_throw(long value)
{
    throw value;
}
#endif

#if IN_ONE
long one_twelve(long, long, long, long, long, long, long, long, long, long, long, long last)
{
    throw last;
}

long one_forward(long value)
{
    return two_throw(value);
}
#endif

#if IN_MAIN
template <typename Exception, typename Action> static Exception thrown_by(Action action)
{
    try {
        action();
    } catch (const Exception &exception) {
        return exception;
    }
    check_failed(__FILE__, __LINE__, "something is thrown");
}

static int compare(const void *, const void *)
{
    throw 3L;
}

static void initialize()
{
    throw 4L;
}

static void throw_each_way()
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    char letters[] = "ba";
    CHECK(thrown_by<long>([] { one_twelve(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1); }) == 1);
    CHECK(thrown_by<long>([] { one_forward(2); }) == 2);
    CHECK(thrown_by<long>([&] { qsort(letters, 2, 1, compare); }) == 3);
    CHECK(thrown_by<long>([] { pthread_once(&once, initialize); }) == 4);
    CHECK(thrown_by<std::out_of_range>([] { std::string("short").substr(9); }).what()[0]);
}

int main()
{
    uintptr_t tops = stack_tops();
    for (int i = 0; i < 1000; i++)
        throw_each_way();
    CHECK(stack_tops() == tops);
}
#endif
