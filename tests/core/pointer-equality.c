#include "tests/support/harness.h"

struct addresses {
    void *main_function, *one_function, *libc_function, *hooked, *ifunc;
};

long main_function(long value);
struct addresses one_addresses(void);
struct addresses two_addresses(void);
bool one_knows(callback_fn *function);
callback_fn *one_static(void);
extern void *one_stored;
extern void absent(void) __attribute__((weak));

#define ADDRESSES                                                                                  \
    {                                                                                              \
        main_function, one_add, free, sigaction, strlen                                            \
    }

#if IN_TWO
struct addresses two_addresses(void)
{
    return (struct addresses)ADDRESSES;
}
#endif

#if IN_ONE
void *one_stored = one_add;

struct addresses one_addresses(void)
{
    static const volatile struct addresses in_data = ADDRESSES;
    return in_data;
}

callback_fn *one_static(void)
{
    return twice;
}

bool one_knows(callback_fn *function)
{
    return function == twice;
}
#endif

#if IN_MAIN
long main_function(long value)
{
    return value;
}

int main(void)
{
    struct addresses own = ADDRESSES, one = one_addresses(), two = two_addresses();
    struct addresses found = {look_up(RTLD_DEFAULT, "main_function"),
                              look_up(RTLD_DEFAULT, "one_add"), look_up(RTLD_DEFAULT, "free"),
                              look_up(RTLD_DEFAULT, "sigaction"), look_up(RTLD_DEFAULT, "strlen")};
    CHECK(memcmp(&own, &one, sizeof own) == 0);
    CHECK(memcmp(&own, &two, sizeof own) == 0);
    CHECK(memcmp(&own, &found, sizeof own) == 0);
    CHECK(one_stored == own.one_function);
    CHECK(one_knows(one_static()));
    CHECK(!absent);
}
#endif
