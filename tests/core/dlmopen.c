#include "tests/support/harness.h"

#if IN_PLUGIN
long plugin_count(callback_fn *callback)
{
    static long calls;
    char *text;
    CHECK(asprintf(&text, "%d %d %d %d %d %ld", 1, 2, 3, 4, 5, ++calls) == 11);
    long count = strtol(text + 10, NULL, 10);
    free(text);
    jmp_buf here;
    if (!setjmp(here))
        longjmp(here, 1);
    return callback(count) + 1;
}
#endif

#if IN_MAIN
static long count(void *plugin)
{
    return ((long (*)(callback_fn *))look_up(plugin, "plugin_count"))(twice);
}

int main(void)
{
    void *usual = open_plugin(), *apart = dlmopen(LM_ID_NEWLM, "./libplugin.so", RTLD_NOW);
    CHECK(apart && apart != usual);
    CHECK(count(usual) == 3 && count(apart) == 3 && count(apart) == 5);
    CHECK(dlclose(apart) == 0);
    CHECK(count(usual) == 5);
}
#endif
