// usage: old-arena early|late. Uses a block that was freed before, or after, very many others.
#include "tests/heap/churn.h"

int main(UNUSED int count, char **arguments)
{
    // Each kept block keeps its window mapped.
    volatile char *early = malloc(900), *kept = malloc(900);
    *kept = 1;
    free((void *)early);
    churn(10);
    volatile char *late = malloc(900), *neighbour = malloc(900);
    *neighbour = 1;
    free((void *)late);
    CHECK(*kept && *neighbour);
    for (int i = 0; i < 600; i++)
        CHECK(is_filled(malloc(900), 0, 900));
    return *(strcmp(arguments[1], "early") == 0 ? early : late);
}
