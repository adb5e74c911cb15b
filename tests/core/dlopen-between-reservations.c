/* The loader fits a plugin into a small hole in a vast reservation, as a browser has. */
#include "tests/support/harness.h"

#define ROOM (512 * KIB)

#if IN_PLUGIN
char plugin_room[ROOM];

long plugin_answer(void)
{
    return 42;
}
#endif

#if IN_MAIN
static char *reserve(long size)
{
    char *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(start != MAP_FAILED);
    return start;
}

int main(void)
{
    const long size = 8 * KIB * MIB;
    char *vast = reserve(size);
    while (reserve(ROOM) > vast)
        continue;
    /* The kernel offers the higher hole for anything smaller than the plugin. */
    CHECK(munmap(vast + size - ROOM / 2, ROOM / 4) == 0 && munmap(vast + size / 2, 2 * ROOM) == 0);
    void *plugin = open_plugin();
    CHECK(distance((uintptr_t)look_up(plugin, "plugin_room"), (uintptr_t)vast + size / 2) < MIB);
    CHECK(((long (*)(void))look_up(plugin, "plugin_answer"))() == 42);
}
#endif
