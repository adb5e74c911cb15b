/* ./main [FIRST COUNT ROUNDS]...: calls COUNT libraries in a loop, from libturnFIRST.so on. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef IS_LIBRARY
long take_turn(void)
{
    static long turns;
    return ++turns;
}
#else
static long call_each(long first, long count, long rounds)
{
    static long (*functions[32])(void);
    long sum = 0;
    for (long i = 0; i < count; i++) {
        char name[40];
        snprintf(name, sizeof name, "./libturn%ld.so", first + i);
        functions[i] = (long (*)(void))dlsym(dlopen(name, RTLD_NOW), "take_turn");
    }
    for (long turn = 0; turn < rounds * count; turn++)
        sum += functions[turn % count]();
    return sum;
}

int main(int count, char **words)
{
    long sum = 0;
    for (int i = 1; i + 2 < count; i += 3)
        sum += call_each(strtol(words[i], NULL, 10), strtol(words[i + 1], NULL, 10),
                         strtol(words[i + 2], NULL, 10));
    printf("%ld\n", sum);
}
#endif
