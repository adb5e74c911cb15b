// Crossings come to share one stack only after libtwo.so has got a stack of its own.
#include "tests/support/harness.h"

long one_relay(long value);

#if IN_PLUGIN
int __asan_option_detect_stack_use_after_return; // NOLINT(bugprone-reserved-identifier)
#endif

#if IN_TWO
__attribute__((constructor)) static void load_plugin(void)
{
    open_plugin();
}
#endif

#if IN_ONE
long one_relay(long value)
{
    return two_add(value, 1) + 1;
}
#endif

#if IN_MAIN
int main(void)
{
    CHECK(!stacks_are_separate());
    return one_relay(1) != 3;
}
#endif
