#include "tests/support/harness.h"

extern long one_datum;

#if IN_ONE
long one_datum = 5;

long only_looked_up(long value)
{
    return value + one_datum;
}
#endif

#if IN_MAIN
int main(void)
{
    callback_fn *found = look_up(RTLD_DEFAULT, "only_looked_up");
    for (long i = 0; i < 10; i++)
        CHECK(found(i) == i + 5 && two_call(found, i) == i + 5);
    CHECK(look_up(RTLD_DEFAULT, "one_datum") == &one_datum);

    long (*parse)(const char *) = dlvsym(RTLD_DEFAULT, "atol", "GLIBC_2.2.5");
    CHECK(parse);
    for (long i = 0; i < 1000; i++)
        CHECK(parse("12") == 12);

    CHECK(!dlsym(RTLD_DEFAULT, "no_such_symbol"));
    puts(dlerror());
}
#endif
