/* backtrace(3) gives what it does natively: the runtime's own frames are left out. */
#include "trampolines/crossing.h"

/* The runtime adds a frame for each crossing, and a few for each signal. */
#define FRAMES_PER_KEPT_FRAME 3
#define SPARE_FRAMES 8
#define FRAMES_ON_STACK 256

static int without_runtime(void **kept, int room, int (*backtrace)(void **, int))
{
    if (room <= 0)
        return 0;
    void *small[FRAMES_ON_STACK];
    size_t most = (size_t)room * FRAMES_PER_KEPT_FRAME + SPARE_FRAMES;
    most = most < INT32_MAX ? most : INT32_MAX;
    void **all = small;
    int found = backtrace(small, (int)least(most, FRAMES_ON_STACK)), count = 0, first = 0;
    if (found == FRAMES_ON_STACK && most > FRAMES_ON_STACK) {
        all = sys_map(0, most * sizeof *all, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (!all)
            return 0;
        found = backtrace(all, (int)most);
    }
    /* backtrace skips one frame, meant to be its own. That was the crossing to the unwinder. */
    while (first < found && !runtime_holds((uintptr_t)all[first]))
        first++;
    for (int i = first; i < found && count < room; i++)
        if (!runtime_holds((uintptr_t)all[i]))
            kept[count++] = all[i];
    if (all != small)
        sys(munmap, all, most * sizeof *all);
    return count;
}

enum hook_outcome hook_backtrace(struct call *call)
{
    call->registers->arguments[2] = call->body;
    call->registers->pc = (uintptr_t)without_runtime;
    return HOOK_CROSSES;
}
