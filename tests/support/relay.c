// The functions that both test libraries always have.
#include "tests/support/harness.h"

__attribute__((always_inline)) static inline long guarded_call(callback_fn *callback, long argument)
{
    static long serial;
    long mark = __atomic_add_fetch(&serial, 1, __ATOMIC_RELAXED);
    volatile long canaries[4] = {mark, ~mark, mark, ~mark};
    long result = callback(argument);
    CHECK(canaries[0] == mark && canaries[1] == ~mark);
    CHECK(canaries[2] == mark && canaries[3] == ~mark);
    return result;
}

#define DEFINE_RELAYS(library)                                                                     \
    long library##_add(long a, long b)                                                             \
    {                                                                                              \
        return a + b;                                                                              \
    }                                                                                              \
    long library##_call(callback_fn *callback, long argument)                                      \
    {                                                                                              \
        return guarded_call(callback, argument);                                                   \
    }                                                                                              \
    long library##_use_stack(long bytes)                                                           \
    {                                                                                              \
        return use_stack(bytes);                                                                   \
    }                                                                                              \
    uintptr_t library##_stack(void)                                                                \
    {                                                                                              \
        return STACK_ADDRESS();                                                                    \
    }

#if IN_TWO
DEFINE_RELAYS(two)
#endif

#if IN_ONE
DEFINE_RELAYS(one)

long through_both(callback_fn *callback, long argument)
{
    volatile long canary = ~argument;
    long result = two_call(callback, argument);
    CHECK(canary == ~argument);
    return result;
}
#endif
