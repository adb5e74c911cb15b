/*
 * A plugin leaves the C library one of its functions, to be called at exit. It is then unloaded,
 * and a copy that is not caged is loaded.
 */
#include "tests/support/harness.h"

#if IN_PLUGIN
void plugin_leave_function(void);
extern int __cxa_atexit(void (*)(void *), void *, void *);

static void say(UNUSED void *unused)
{
    puts("reached");
}

void plugin_leave_function(void)
{
    static char not_its_handle;
    __cxa_atexit(say, NULL, &not_its_handle);
}
#endif

#if IN_MAIN
int main(void)
{
    void *plugin = open_plugin();
    ((void (*)(void))look_up(plugin, "plugin_leave_function"))();
    CHECK(dlclose(plugin) == 0 && dlopen("./libother.so", RTLD_NOW));
}
#endif
