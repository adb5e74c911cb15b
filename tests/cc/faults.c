/* The argument chooses a fault. Without a second one, the access is the last that is allowed. */
#include <alloca.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../../purecap/musl/include/cheriintrin.h"

static char global[13], neighbour[13];
static _Thread_local char own[13];
static const char constant[] = "constant";
static char *volatile past_end = global + sizeof global;

__attribute__((noinline)) static void poke(volatile char *start, size_t index)
{
    start[index] = 1;
}

__attribute__((noinline)) static int last_argument(int count, ...)
{
    va_list list;
    int value = 0;
    va_start(list, count);
    while (count--)
        value = va_arg(list, int);
    va_end(list);
    return value;
}

/* Copies of the pointer lie at each place in a line of tags, with empty lines between them. */
static void use_after_sweep(char *block, size_t frees)
{
    char *volatile copies[4 * 13] = {[0] = block, [13] = block, [26] = block, [39] = block};
    free(frees ? block : NULL);
    for (int i = 0; i < 3; i++) {
        char *volatile other = malloc(1 << 20);
        free(other);
    }
    for (int i = 0; i < 4; i++)
        if (cheri_tag_get(copies[13 * i]) == frees)
            abort();
    poke(copies[0], 0);
}

#define IS(name) (strcmp(arguments[1], name) == 0)

int main(int count, char **arguments)
{
    size_t excess = count > 2, size = 11 + (count > 3);
    char local[13], large[20480], sized[size], *volatile block = malloc(13);
    poke(neighbour, 0);
    if (IS("local"))
        poke(local, 12 + excess);
    else if (IS("below"))
        poke(local, -excess);
    else if (IS("large"))
        poke(large, sizeof large - 1 + excess);
    else if (IS("sized"))
        poke(sized, size - 1 + excess);
    else if (IS("alloca"))
        poke(alloca(size), size - 1 + excess);
    else if (IS("global"))
        poke(global, 12 + excess);
    else if (IS("end"))
        poke(past_end, excess - 1);
    else if (IS("thread"))
        poke(own, 12 + excess);
    else if (IS("heap"))
        poke(block, 12 + excess);
    else if (IS("strcpy"))
        strcpy(block, &"1234567890123"[!excess]);
    else if (IS("variadic"))
        return last_argument(2 + excess, 1, 0);
    else if (IS("constant"))
        poke(excess ? (char *)constant : global, 0);
    else if (IS("forged"))
        poke(excess ? (char *)(uintptr_t)(volatile long){(long)block} : block, 0);
    else if (IS("freed"))
        free(excess ? block : NULL), poke(block, 0);
    else if (IS("reused"))
        use_after_sweep(block, excess);
    else if (IS("stack"))
        poke(alloca((7 + 2 * excess) << 20), 0), poke(local, 0);
    else if (IS("read"))
        return read(open(*arguments, O_RDONLY), local, sizeof local + excess) < 0 ? errno : 0;
    else if (IS("open"))
        return open(arguments[2], O_RDONLY) < 0 ? errno : 0;
    else
        abort();
}
