// Needs each kind of change to code: the plugin's gates lose their place, and so are corrected.
#include "tests/support/harness.h"

#include <fcntl.h>

#if IN_PLUGIN
uintptr_t plugin_stack(void)
{
    return STACK_ADDRESS();
}
#endif

#if IN_MAIN
int main(int count, char **words)
{
    // A second copy has the first one's name, and so needs another tag.
    void *copies[] = {open_plugin(), dlopen("./other/libplugin.so", RTLD_NOW)};
    uintptr_t stacks[2];
    for (int i = 0; i < 2; i++)
        stacks[i] = ((uintptr_t(*)(void))look_up(copies[i], "plugin_stack"))();
    CHECK(distance(stacks[0], stacks[1]) > 4 * KIB &&
          distance(stacks[0], STACK_ADDRESS()) > 4 * KIB);
    CHECK(one_add(1, 2) == 3);

    // The program may map code itself, and still may not make any.
    int fd = open(words[0], O_RDONLY);
    CHECK(mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0) != MAP_FAILED);
    void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(page, 1, PROT_READ | PROT_EXEC) == -1);

    for (int i = 0; i < 4000; i++) {
        char *volatile block = malloc(4000);
        free(block);
        if (count > 1)
            free(block); // NOLINT(clang-analyzer-unix.Malloc): the heap is to stop it
    }
    puts("ok");
}
#endif
