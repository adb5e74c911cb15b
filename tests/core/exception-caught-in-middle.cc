#include "tests/support/harness.h"

#include <exception>

enum Reaction {
    RETURN,
    RETHROW,
    REPLACE,
    KEEP
};

long one_catch(callback_fn *callback, Reaction reaction, std::exception_ptr *kept);

#if IN_ONE
long one_catch(callback_fn *callback, Reaction reaction, std::exception_ptr *kept)
{
    try {
        return two_call(callback, 5);
    } catch (long value) {
        long sum = two_add(value, 10);
        if (reaction == RETHROW)
            throw;
        if (reaction == REPLACE)
            throw sum + 0.5;
        if (reaction == KEEP)
            *kept = std::current_exception();
        return sum;
    }
}
#endif

#if IN_MAIN
static std::exception_ptr kept;

static long throw_value(long value)
{
    throw value;
}

static long throw_kept(long)
{
    std::rethrow_exception(kept);
}

static long react(long reaction)
{
    try {
        return one_catch(throw_value, Reaction(reaction), &kept);
    } catch (long value) {
        return 100 + value;
    } catch (double value) {
        return long(2 * value);
    }
}

static long catch_kept(long)
{
    try {
        return through_both(throw_kept, 0);
    } catch (long value) {
        return value;
    }
}

static long react_each_way(long)
{
    CHECK(react(RETURN) == 15 && react(RETHROW) == 105 && react(REPLACE) == 31 &&
          react(KEEP) == 15);
    return join_thread(start_thread(catch_kept, 0));
}

int main()
{
    uintptr_t tops = stack_tops();
    CHECK(through_both(react_each_way, 0) == 5 && stack_tops() == tops);
}
#endif
