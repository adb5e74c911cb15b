#include "tests/support/harness.h"

extern long two_number;

#if IN_TWO
long two_number = 40;
#endif

#if IN_PLUGIN
long plugin_answer(long value)
{
    return two_add(two_number, value);
}
#endif

#if IN_MAIN
int main(void)
{
    CHECK(one_call(look_up(open_plugin(), "plugin_answer"), 2) == 42);
    puts("reached");
}
#endif
