/* ./main PEER: the program hands libone a block that it has allocated to share with PEER. */
#include <cloison.h>

#include "tests/support/harness.h"

void one_fill(char *block);

#if IN_ONE
void one_fill(char *block)
{
    *block = 1;
}
#endif

#if IN_MAIN
int main(int count, char **words)
{
    CHECK(count == 2);
    char *block = cloison_shared_alloc(100, words[1]);
    CHECK(block && !*block);
    one_fill(block);
    puts(*block ? "reached" : "unchanged");
    free(block);
}
#endif
