/*
 * ./main INPUT: libtwo allocates for everyone. libone works on many of the program's structures,
 * and has no business with the plugin's.
 */
#include <dlfcn.h>

#include "tests/support/harness.h"

// NOLINTBEGIN(clang-analyzer-*): the blocks stay, and the test script supplies the words
void *two_allocate(size_t size);
char *two_make_record(void), *two_make_key(void), *plugin_start(void);
void one_fill(char *const *volatile *blocks);

#if IN_TWO
NOINLINE void *two_allocate(size_t size)
{
    void *block = malloc(size);
    if (!block)
        abort();
    return block;
}

char *two_make_record(void)
{
    char *record = two_allocate(16);
    *(char **)record = getenv("RECORD");
    return record;
}

char *two_make_key(void)
{
    char *key = two_allocate(16);
    *(char **)key = getenv("KEY");
    return key;
}
#endif

#if IN_PLUGIN
static char *volatile state;

char *plugin_start(void)
{
    state = two_allocate(16);
    return state;
}
#endif

#if IN_ONE
void one_fill(char *const *volatile *blocks)
{
    for (char *const *block = *blocks; *block; block++)
        **block = 1;
    if (!*blocks)
        two_make_record();
}
#endif

#if IN_MAIN
static char *blocks[16], **volatile next = blocks;

#define ADD_BLOCK() (*next++ = two_allocate(16))
#define ADD_FOUR_BLOCKS() (ADD_BLOCK(), ADD_BLOCK(), ADD_BLOCK(), ADD_BLOCK())

int main(UNUSED int count, char **arguments)
{
    char *(*start)(void) = dlsym(dlopen("libplugin.so", RTLD_NOW), "plugin_start");
    char *plugins = start();
    ADD_FOUR_BLOCKS();
    ADD_FOUR_BLOCKS();
    ADD_FOUR_BLOCKS();
    if (strcmp(arguments[1], "more") == 0)
        *next++ = two_allocate(32);
    if (strcmp(arguments[1], "record") == 0)
        *next++ = two_make_record();
    if (strcmp(arguments[1], "key") == 0)
        *next++ = two_make_key();
    if (strcmp(arguments[1], "plugin") == 0)
        *next++ = plugins;
    char *const *volatile first = blocks;
    one_fill(&first);
    puts("reached");
}
#endif
// NOLINTEND(clang-analyzer-*)
