/* The caged library calls an unconfined one, which calls functions of its own. */
#include "tests/support/harness.h"

long one_use(long *place), two_read(long *place), two_read_at(long *place, long index);
long two_lend(void);

#if IN_TWO
static long read_first(long *place)
{
    return *place;
}

NOINLINE long two_read_at(long *place, long index)
{
    long (*reader)(long *) = read_first;
    OPAQUE(reader);
    return reader(place + index) + 1;
}

long two_read(long *place)
{
    return two_read_at(place, 0);
}

/* To lend this frame sends the library's own calls through their gates. */
long two_lend(void)
{
    long local = 1;
    return one_use(&local) + 1;
}
#endif

#if IN_ONE
long one_use(long *place)
{
    long own = 1;
    return two_read(place ? place : &own) + 1;
}
#endif

#if IN_MAIN
int main(int count, char **words)
{
    static long secret = 1;
    if (count == 1)
        return 0;
    long sum = strcmp(words[1], "secret") == 0 ? one_use(&secret) : two_lend() - 1;
    puts(sum == 3 ? "reached" : "failed");
}
#endif
