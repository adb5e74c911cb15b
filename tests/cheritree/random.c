// Builds the graph that random_graphs.py describes, and prints where each node is.
#include <cloison.h>

#include "tests/cheritree/reach.h"

#define GLOBAL_BYTES 40
#define MOST_NODES 1000

void one_visit(void *root);

#if IN_ONE
void one_visit(void *root)
{
    OPAQUE(root);
}
#endif

#if IN_MAIN
char global_0[GLOBAL_BYTES], global_1[GLOBAL_BYTES], global_2[GLOBAL_BYTES], global_3[GLOBAL_BYTES];
static char *nodes[MOST_NODES];

static void obey(const char *verb, long node, long offset, long other, long into)
{
    char *globals[] = {global_0, global_1, global_2, global_3};
    char *pointer = nodes[other] + into;
    if (strcmp(verb, "block") == 0)
        printf("%p\n", nodes[node] = malloc(offset));
    else if (strcmp(verb, "global") == 0)
        printf("%p\n", nodes[node] = globals[node]);
    else if (strcmp(verb, "free") == 0)
        free(nodes[node]);
    else
        *(char **)(nodes[node] + offset) = *verb == 's' ? cloison_seal(pointer) : pointer;
}

int main(void)
{
    char verb[8];
    long node, offset, other, into;
    while (scanf("%7s %ld %ld %ld %ld", verb, &node, &offset, &other, &into) == 5)
        obey(verb, node, offset, other, into);
    CALL_CLEANLY(one_visit, nodes[4]);
}
#endif
