#include "tests/support/harness.h"

#if IN_PLUGIN
long plugin_answer(long value)
{
    return one_add(value, 1);
}
#endif

#if IN_MAIN
static _Atomic bool done;

static long cross(long value)
{
    do
        CHECK(through_both(twice, value) == 2 * value);
    while (!done);
    return 0;
}

static long load(long times)
{
    for (long i = 0; i < times; i++) {
        void *plugin = open_plugin();
        CHECK(((callback_fn *)look_up(plugin, "plugin_answer"))(i) == i + 1);
        look_up(RTLD_DEFAULT, "two_call");
        CHECK(dlclose(plugin) == 0);
    }
    return 0;
}

int main(void)
{
    pthread_t crossing = start_thread(cross, 3), loading = start_thread(load, 20);
    load(20);
    join_thread(loading);
    done = true;
    join_thread(crossing);
}
#endif
