#include "tests/support/harness.h"

#define SECRET 0x5ec2e75ec2e75ec2

bool one_finds_secret(void);

#if IN_ONE
static NOINLINE bool search_upwards(const volatile long *word)
{
    int ends[2];
    bool found = false;
    CHECK(pipe(ends) == 0);
    for (int i = 0; i < 256 && write(ends[1], (const void *)&word[i], 1) == 1; i++)
        found |= word[i] == SECRET;
    return found;
}

bool one_finds_secret(void)
{
    volatile long local = 0;
    const volatile long *start = &local;
    OPAQUE(start);
    return search_upwards(start);
}
#endif

#if IN_MAIN
int main(void)
{
    volatile long secrets[] = {SECRET, SECRET, SECRET, SECRET};
    for (int i = 0; i < 2; i++)
        CHECK(one_finds_secret() == !under_cloison());
    CHECK(secrets[0] == SECRET);
}
#endif
