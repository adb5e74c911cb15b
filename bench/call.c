/* Prints the nanoseconds that one call to an empty library function takes, with its return. */
#include <stdio.h>
#include <time.h>

#define CALLS 5000000

void empty(void);

static double nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(void)
{
    /* Binds the call and makes the callee's stack. */
    empty();
    double start = nanoseconds();
    for (long call = 0; call < CALLS; call++)
        empty();
    printf("%f\n", (nanoseconds() - start) / CALLS);
}
