// usage: many-blocks COUNT [use]. Frees every other block, and goes on.
#include "tests/heap/churn.h"

int main(int argument_count, char **arguments)
{
    long count = strtol(arguments[1], NULL, 10);
    long **blocks = malloc((size_t)count * sizeof *blocks);
    for (long i = 0; i < count; i++)
        *(blocks[i] = malloc(24)) = i;
    long *first = blocks[0];
    for (long i = 0; i < count && i < 200000; i += 2)
        free(blocks[i]);
    for (long i = 0; i < count && i < 200000; i += 2)
        *(blocks[i] = malloc(24)) = i;
    for (long i = 0; i < count; i++)
        CHECK(*blocks[i] == i);
    for (int i = 0; i < 1000; i++)
        CHECK(mmap(NULL, 1, i % 2, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    puts("ok");
    fflush(stdout);
    return argument_count > 2 ? (int)*first : 0;
}
