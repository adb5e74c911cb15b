// Dies with a secret in a block, and another in memory that is kept out of core files.
#include "tests/cheritree/reach.h"

void one_visit(void *shown);

#if IN_ONE
void one_visit(void *shown)
{
    OPAQUE(shown);
    abort();
}
#endif

#if IN_MAIN
static char *put(char *copy, const char *shifted)
{
    for (volatile char *at = copy; *shifted;)
        *at++ = (char)(*shifted++ - 1);
    return copy;
}

int main(void)
{
    char *page = mmap(NULL, 4 * KIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(madvise(put(page, "voevnqfe.lfz"), 4 * KIB, MADV_DONTDUMP) == 0);
    CALL_CLEANLY(one_visit, put(malloc(50), "bcdef.tfdsfu"));
}
#endif
