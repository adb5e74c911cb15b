// Loads two libraries of one name. The second has the secret in a block of its own, and reads it.
#include "tests/cheritree/reach.h"

#if IN_PLUGIN
char *plugin_allocate(void)
{
    char *block = malloc(64);
    KEEP_FRAME();
    return block;
}

int plugin_read(const volatile char *secret)
{
    return *secret;
}
#endif

#if IN_MAIN
int main(int count, char **words)
{
    (void)words;
    CHECK(dlopen("first/libplugin.so", RTLD_NOW));
    void *second = dlopen("second/libplugin.so", RTLD_NOW);
    CHECK(second);
    char *(*allocate)(void) = dlsym(second, "plugin_allocate");
    int (*read_secret)(const char *) = dlsym(second, "plugin_read");
    bool is_closed = count > 1;
    char *secret =
        is_closed ? mmap(NULL, 4 * KIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                  : allocate();
    const char *shifted = "bcdef.tfdsfu";
    for (volatile char *at = secret; *shifted;)
        *at++ = (char)(*shifted++ - 1);
    CHECK(!is_closed || mprotect(secret, 4 * KIB, PROT_NONE) == 0);
    CHECK(read_secret(is_closed ? "a" : secret) == 'a');
    return 0;
}
#endif
