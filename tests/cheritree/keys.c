// Hands libone pointers to more than a policy lets it use.
#include "tests/cheritree/reach.h"

void one_visit(void *pieces);
void *two_secret(void);

#if IN_TWO
void *two_secret(void)
{
    void *secret = malloc(61);
    KEEP_FRAME();
    return secret;
}
#endif

#if IN_ONE
void one_visit(void *pieces)
{
    OPAQUE(pieces);
}
#endif

#if IN_MAIN
char variable[62];

int main(void)
{
    void **pieces = malloc(4 * sizeof *pieces);
    pieces[0] = two_secret();
    pieces[1] = variable;
    pieces[2] = mmap(NULL, 64 * KIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pieces[3] = "a constant";
    CALL_CLEANLY(one_visit, pieces);
}
#endif
