#include "tests/support/harness.h"

#ifndef LINKED_SIZE
#define LINKED_SIZE 8
#endif
#ifndef PLUGIN_SIZE
#define PLUGIN_SIZE 1024
#endif
#define STATIC_TLS static __thread __attribute__((tls_model("initial-exec"))) volatile

long one_bump(long step);

#if IN_ONE
STATIC_TLS char linked[LINKED_SIZE] = {[LINKED_SIZE - 1] = 5};

long one_bump(long step)
{
    return linked[LINKED_SIZE - 1] += step;
}
#endif

#if IN_PLUGIN
STATIC_TLS char loaded[PLUGIN_SIZE] = {[PLUGIN_SIZE - 1] = 6};

long plugin_bump(long step)
{
    return loaded[PLUGIN_SIZE - 1] += step;
}
#endif

#if IN_MAIN
static long bump(long step)
{
    CHECK(one_bump(step) == 5 + step);
    CHECK(((callback_fn *)look_up(open_plugin(), "plugin_bump"))(step) == 6 + step);
    return 0;
}

int main(void)
{
    bump(1);
    join_thread(start_thread(bump, 2));
}
#endif
