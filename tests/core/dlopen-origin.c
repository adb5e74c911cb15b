#include "tests/support/harness.h"

void one_open_plugins(void);

#if IN_PLUGIN
long plugin_answer(long value)
{
    return value + 42;
}
#endif

#if IN_ONE
static void use_plugin(const char *name)
{
    void *plugin = dlopen(name, RTLD_NOW);
    CHECK(plugin);
    callback_fn *answer = dlsym(plugin, "plugin_answer");
    CHECK(answer && answer(0) == 42);
    CHECK(dlclose(plugin) == 0);
}

void one_open_plugins(void)
{
    use_plugin("libplugin.so");
    use_plugin("$ORIGIN/plugins/libplugin.so");
}
#endif

#if IN_MAIN
int main(void)
{
    CHECK(!dlopen("libplugin.so", RTLD_NOW));
    one_open_plugins();
}
#endif
