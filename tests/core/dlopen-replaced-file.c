#include "tests/support/harness.h"

#if IN_PLUGIN
#ifdef SECOND
long plugin_padding(long value)
{
    return value * value * value / 7;
}

long plugin_answer(long value)
{
    return two_add(value, 2) * 3;
}
#else
long plugin_answer(long value)
{
    return one_add(value, 1);
}
#endif
#endif

#if IN_MAIN
static long ask(const char *contents)
{
    char command[100];
    snprintf(command, sizeof command, "cp -p %s current.so", contents);
    CHECK(system(command) == 0);
    void *plugin = dlopen("./current.so", RTLD_NOW);
    CHECK(plugin);
    long answer = ((callback_fn *)look_up(plugin, "plugin_answer"))(10);
    CHECK(dlclose(plugin) == 0);
    return answer;
}

int main(void)
{
    for (int i = 0; i < 2; i++)
        CHECK(ask("libplugin.so") == 11 && ask("second/libplugin.so") == 36);
}
#endif
