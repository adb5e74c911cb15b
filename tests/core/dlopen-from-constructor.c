#include "tests/support/harness.h"

#if IN_PLUGIN
static long local_add(long a, long b)
{
    return one_add(a, b);
}

static long (*volatile table[])(long, long) = {local_add, one_add, two_add};
static long total;

long plugin_total(long extra)
{
    return total + extra;
}

__attribute__((constructor)) static void start(void)
{
    void *self = dlopen("./libplugin.so", RTLD_NOW);
    CHECK(self && dlsym(self, "plugin_total") && dlclose(self) == 0);
    void *maths = dlopen("libm.so.6", RTLD_LAZY);
    CHECK(maths);
    double (*root)(double) = dlsym(maths, "cbrt");
    total = (long)root(8);
    for (long i = 0; i < COUNT(table); i++)
        total = table[i](total, 10);
}
#endif

#if IN_MAIN
int main(void)
{
    CHECK(((callback_fn *)look_up(open_plugin(), "plugin_total"))(0) == 32);
}
#endif
