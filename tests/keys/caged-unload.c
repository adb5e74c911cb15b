/*
 * A plugin leaves the C library one of its functions, to be called at exit. It is then unloaded,
 * and a copy that is not caged is loaded. With an argument, that copy is unloaded, and the program
 * asks for the pages of its code and of a gate; or the plugin, which has thread-local variables, is
 * loaded again and again.
 */
#include "tests/support/harness.h"

#if IN_PLUGIN
void plugin_leave_function(void);
char *plugin_variables(void);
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

char *plugin_variables(void)
{
    static __thread char variables[16 * MIB];
    return variables;
}
#endif

#if IN_MAIN
static bool is_free(uintptr_t address)
{
    return mmap((void *)(address & ~4095UL), 1, PROT_READ,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != MAP_FAILED;
}

static int say_what_is_free(void)
{
    void *other = dlopen("./libother.so", RTLD_NOW);
    const char *entry = look_up(other, "plugin_leave_function");
    int32_t distance;
    CHECK(*entry == (char)0xe9); /* jmp */
    memcpy(&distance, entry + 1, sizeof distance);
    CHECK(dlclose(other) == 0);
    printf("%d %d\n", is_free((uintptr_t)entry), is_free((uintptr_t)entry + 5 + distance));
    return 0;
}

static int reload(void *plugin)
{
    long before = process_status("VmSize");
    for (int i = 0; i < 8; i++) {
        CHECK(!(*((char *(*)(void))look_up(plugin, "plugin_variables"))())++);
        CHECK(dlclose(plugin) == 0);
        plugin = open_plugin();
    }
    printf("%ld\n", (process_status("VmSize") - before) * KIB / (64 * MIB));
    return 0;
}

int main(int count, char **arguments)
{
    void *plugin = open_plugin();
    if (count > 1 && strcmp(arguments[1], "reload") == 0)
        return reload(plugin);
    if (count > 1)
        return say_what_is_free();
    ((void (*)(void))look_up(plugin, "plugin_leave_function"))();
    CHECK(dlclose(plugin) == 0 && dlopen("./libother.so", RTLD_NOW));
}
#endif
