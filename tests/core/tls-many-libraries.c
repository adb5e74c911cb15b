#include "tests/support/harness.h"

#if IN_PLUGIN
static __thread long counter = 100;

long plugin_bump(long step)
{
    return counter += step;
}
#endif

#if IN_MAIN
static long bump_all(long libraries)
{
    for (long i = 0; i < libraries; i++) {
        char name[40];
        snprintf(name, sizeof name, "libtls%ld.so", i);
        void *library = dlopen(name, RTLD_LAZY);
        CHECK(library);
        CHECK(((callback_fn *)look_up(library, "plugin_bump"))(i) == 100 + i);
    }
    return 0;
}

int main(void)
{
    bump_all(80);
    join_thread(start_thread(bump_all, 80));
}
#endif
