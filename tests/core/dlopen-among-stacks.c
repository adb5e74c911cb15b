/* Many plugins are called, as Python's modules are. The last then fits a hole from halfway through.
 */
#include "tests/support/harness.h"

#define WALL_COUNT 24
#define ROOM MIB

#if IN_PLUGIN
char plugin_room[ROOM];

long plugin_answer(void)
{
    return 42;
}
#endif

#if IN_MAIN
static void call(void *plugin)
{
    CHECK(plugin && ((long (*)(void))look_up(plugin, "plugin_answer"))() == 42);
}

static char *reserve(long size)
{
    char *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(start != MAP_FAILED);
    return start;
}

int main(void)
{
    void *walls[WALL_COUNT];
    for (int i = 0; i < WALL_COUNT; i++) {
        char name[32];
        snprintf(name, sizeof name, "./libwall%d.so", i);
        walls[i] = dlopen(name, RTLD_NOW);
    }
    const long hole_size = ROOM + 20 * KIB;
    char *hole = NULL;
    for (int i = 0; i < WALL_COUNT; i++) {
        call(walls[i]);
        /* The first ones fill whatever holes there were. */
        for (int fillers = 0; i == WALL_COUNT / 2 && fillers < 64; fillers++)
            hole = reserve(hole_size);
    }
    CHECK(munmap(hole, hole_size) == 0);
    call(open_plugin());
}
#endif
