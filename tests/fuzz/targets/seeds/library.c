/* A little of everything that the analysis looks for. */
#include <stdarg.h>

int puts(const char *text);
extern char **environ;

_Thread_local int per_thread;
int counter = 1;

static int hidden(int value)
{
    return value + per_thread;
}

int (*pointer)(int) = hidden;

void vault_tiny(void)
{
}

long vault_sum(int count, ...)
{
    va_list arguments;
    va_start(arguments, count);
    long sum = 0;
    while (count--)
        sum += va_arg(arguments, long);
    va_end(arguments);
    return sum;
}

long on_stack(long a, long b, long c, long d, long e, long f, long g)
{
    return vault_sum(7, a, b, c, d, e, f, g);
}

int choose(int which)
{
    switch (which) {
    case 0:
        return puts(*environ);
    case 1:
        return counter++;
    case 2:
        return pointer(2) + 1;
    case 3:
        return (int)vault_sum(0);
    case 4:
        __asm__ volatile("mov $56, %%eax; syscall" : : : "rax", "rcx", "r11");
        return 4;
    default:
        return -1;
    }
}

static int (*resolve(void))(int)
{
    return hidden;
}

int chosen(int value) __attribute__((ifunc("resolve")));

__attribute__((constructor)) static void start(void)
{
    counter = chosen(1);
}
