#include "tests/support/harness.h"

struct Failure {
    long code;
};

struct Widget {
    explicit Widget(long code);
};

long one_build(long code);

#if IN_TWO
namespace
{
struct Member {
    ~Member()
    {
        printf("two unwinds: %ld\n", one_add(1, 1));
    }
};
} // namespace

Widget::Widget(long code)
{
    Member member;
    throw Failure{code};
}
#endif

#if IN_ONE
namespace
{
struct Guard {
    ~Guard()
    {
        printf("one unwinds: %ld\n", two_add(0, 1));
    }
};
} // namespace

long one_build(long code)
{
    Guard guard;
    Widget widget(code);
    return 0;
}
#endif

#if IN_MAIN
static long attempt(long code)
{
    try {
        return one_build(code);
    } catch (const Failure &failure) {
        return failure.code;
    }
}

int main()
{
    uintptr_t tops = stack_tops();
    for (long code = 1; code <= 3; code++)
        CHECK(call_with_marked_registers(attempt, code) == code);
    CHECK(stack_tops() == tops);
}
#endif
