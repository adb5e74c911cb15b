#include "tests/support/harness.h"

#if IN_PLUGIN
static long throw_value(long value)
{
    throw value;
}

static long start() noexcept
{
    try {
        return through_both(throw_value, 40);
    } catch (long value) {
        return value;
    }
}

static long base = start();

extern "C" long plugin_throw(long value)
{
    return through_both(throw_value, base + value);
}
#endif

#if IN_MAIN
int main()
{
    for (long round = 0; round < 3; round++) {
        void *plugin = open_plugin();
        long caught = 0;
        try {
            reinterpret_cast<callback_fn *>(look_up(plugin, "plugin_throw"))(round);
        } catch (long value) {
            caught = value;
        }
        CHECK(caught == 40 + round && dlclose(plugin) == 0);
    }
}
#endif
