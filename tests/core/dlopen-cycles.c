#include "tests/support/harness.h"

#include <malloc.h>

#if IN_PLUGIN
static long calls;

__attribute__((constructor)) static void start(void)
{
    calls = one_add(calls, 10);
}

__attribute__((destructor)) static void stop(void)
{
    CHECK(one_add(calls, 0) == 11);
}

long plugin_count(callback_fn *callback)
{
    calls = one_add(calls, 1);
    return callback(calls) + 1;
}
#endif

#if IN_MAIN
static void cycle(int times)
{
    for (int i = 0; i < times; i++) {
        void *plugin = dlopen("./libplugin.so", i % 2 ? RTLD_NOW : RTLD_LAZY);
        CHECK(plugin);
        long (*count)(callback_fn *) = look_up(plugin, "plugin_count");
        CHECK(count(twice) == 23);
        CHECK(dlclose(plugin) == 0);
        CHECK(!dlopen("./libplugin.so", RTLD_NOW | RTLD_NOLOAD));
    }
}

int main(void)
{
    cycle(10);
    long mappings = count_mappings(), size = process_status("VmSize");
    cycle(50);
    // The C library's own caches take a few rounds to fill.
    size_t allocated = mallinfo2().uordblks;
    cycle(50);
    CHECK(mallinfo2().uordblks < allocated + KIB);
    CHECK(count_mappings() < mappings + 20);
    CHECK(process_status("VmSize") < size + 16 * KIB);
}
#endif
