// ./main ROUTE: libone writes to a plugin that is being relocated, or loads and uses the plugin.
#include "tests/support/harness.h"

extern "C" {
void one_write(const void *word);
long one_load(void);
long plugin_count(void);
}

#if IN_ONE
void one_write(const void *word)
{
    auto *place = static_cast<volatile uintptr_t *>(const_cast<void *>(word));
    *place = *place;
}

long one_load()
{
    void *plugin = dlopen("./libplugin.so", RTLD_NOW);
    CHECK(plugin);
    return reinterpret_cast<long (*)()>(dlsym(plugin, "plugin_count"))();
}
#endif

#if IN_PLUGIN
// Where the plugin is split, this variable belongs to no part.
inline NOINLINE long count()
{
    static long calls;
    return ++calls;
}

#ifdef OTHER_PART
long count_again()
{
    return count();
}
#else
// These lie beside the GOT, and become read-only with it.
static void (*const writer)(const void *) = one_write;
static char *(*const lookup)(const char *) = getenv;

extern "C" callback_fn *choose()
{
    auto *write_to = &writer;
    auto *look_for = &lookup;
    OPAQUE(write_to);
    OPAQUE(look_for);
    if ((*look_for)("WRITE"))
        (*write_to)(write_to);
    return twice;
}

static long chosen(long) __attribute__((ifunc("choose")));

long plugin_count()
{
    return chosen(count());
}
#endif
#endif

#if IN_MAIN
int main(int, char **words)
{
    if (strcmp(words[1], "program") == 0)
        CHECK(reinterpret_cast<long (*)()>(look_up(open_plugin(), "plugin_count"))() == 2);
    else
        CHECK(one_load() == 2);
    puts("reached");
}
#endif
