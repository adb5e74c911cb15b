/* ./main LIBRARY...: each touches all that the runtime would copy from the top of its stack. */
#include "rtld/arch/x86_64/layout.h"
#include "tests/support/harness.h"

#if IN_PLUGIN
void plugin_touch_room(void);

void plugin_touch_room(void)
{
    volatile char *top = (char *)STACK_ADDRESS() + 2 * sizeof(void *);
    for (size_t i = 0; i < REGISTERS_BYTES + sizeof(void *); i++)
        top[i] = 0;
}
#endif

#if IN_MAIN
int main(int count, char **arguments)
{
    for (int i = 1; i < count; i++)
        ((void (*)(void))look_up(dlopen(arguments[i], RTLD_NOW), "plugin_touch_room"))();
    printf("%d\n", count - 1);
}
#endif
