// ./main WORD...: has libone read the program's `input` or `secret`, or a block of `libtwo`'s.
#include "tests/support/harness.h"

long one_read(const char *block);
long two_read(void);

#if IN_ONE
long one_read(const char *block)
{
    return *block;
}
#endif

#if IN_TWO
long two_read(void)
{
    char *block = calloc(1, 1);
    long value = one_read(block);
    free(block);
    return value;
}
#endif

#if IN_MAIN
// A later release, in which the secret is allocated just where the input was.
#ifdef SWAPPED
#define FIRST secret
#define SECOND input
#else
#define FIRST input
#define SECOND secret
#endif

int main(UNUSED int count, char **words)
{
    char *input, *secret;
    FIRST = calloc(1, 1);
    SECOND = calloc(1, 1);
    while (*++words)
        one_read(strcmp(*words, "input") == 0    ? input
                 : strcmp(*words, "secret") == 0 ? secret
                                                 : (two_read(), ""));
    puts("done");
    free(input);
    free(secret);
}
#endif
