#include "tests/support/harness.h"

#if IN_PLUGIN
long defined_nowhere(void);

long plugin_answer(long value)
{
    return value ? two_add(value, 1) : defined_nowhere();
}
#endif

#if IN_MAIN
static long open_in_vain(long name)
{
    CHECK(!dlopen((const char *)name, RTLD_NOW));
    puts(dlerror());
    CHECK(!dlsym(RTLD_DEFAULT, "defined_nowhere"));
    return puts(dlerror());
}

int main(void)
{
    CHECK(system("echo text >libtext.so") == 0);
    through_both(open_in_vain, (long)"libmissing.so");
    through_both(open_in_vain, (long)"./libtext.so");
    through_both(open_in_vain, (long)"./libplugin.so");
    CHECK(((callback_fn *)look_up(open_plugin(), "plugin_answer"))(1) == 2);
    CHECK(one_add(1, 1) == 2);
}
#endif
