#include "tests/support/harness.h"

long versioned(long value);

#if IN_ONE
long old_definition(long value)
{
    return value + 1000;
}

long new_definition(long value)
{
    return value + 2000;
}

__asm__(".symver old_definition, versioned@V1\n.symver new_definition, versioned@@V2");
#elif IN_MAIN
long old_import(long value);
__asm__(".symver old_import, versioned@V1");

int main(void)
{
    CHECK(versioned(1) == 2001 && old_import(1) == 1001);
    callback_fn *old = dlvsym(RTLD_DEFAULT, "versioned", "V1");
    CHECK(old && old(1) == 1001);
}
#endif
