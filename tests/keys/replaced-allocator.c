/* libtwo replaces malloc, and leaves a value in a vector register. libone or a plugin calls it. */
#include "tests/support/harness.h"

#define LEFT 7

long one_look_after_malloc(void);
typedef double sum_fn(double a, double b, double c, double d);
sum_fn plugin_sum;

#if IN_TWO
extern void *libc_malloc(size_t size) __asm__("__libc_malloc");
static void *(*volatile next)(size_t) = libc_malloc;

void *malloc(size_t size)
{
    void *block = next(size);
    __asm__ volatile("movq %0, %%xmm14" : : "r"((long)LEFT) : "xmm14");
    return block;
}
#endif

#if IN_ONE
long one_look_after_malloc(void)
{
    long found;
    void *block = malloc(1);
    /* The jump keeps the analysis from seeing that the register is read. */
    __asm__ volatile("jmp 1f; 1: movq %%xmm14, %0" : "=r"(found) : "r"(block));
    return found;
}
#endif

#if IN_PLUGIN
// Too large for the room that the loader keeps, so it is allocated on first use.
__thread char plugin_block[64 * KIB];

double plugin_sum(double a, double b, double c, double d)
{
    plugin_block[0]++;
    __asm__ volatile("" : "+x"(a), "+x"(b), "+x"(c), "+x"(d) : : "memory");
    return c + d;
}
#endif

#if IN_MAIN
static long add_up(long sum)
{
    free(malloc(1)); /* A call that makes a stack takes another path too. */
    return (long)((sum_fn *)sum)(1, 2, 4, 8);
}

int main(int argc, UNUSED char **argv)
{
    int count = 0;
    /* A first call takes another path than the rest. */
    for (int round = 0; round < 3; round++)
        count += argc > 1 ? join_thread(start_thread(
                                add_up, (long)look_up(open_plugin(), "plugin_sum"))) == 12
                          : one_look_after_malloc() == LEFT;
    puts(count == 3 ? "reached" : count ? "sometimes" : "cleared");
}
#endif
