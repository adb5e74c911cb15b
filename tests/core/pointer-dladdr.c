#include "tests/support/harness.h"

void *one_private(void);

#if IN_ONE
void *one_private(void)
{
    return twice;
}
#endif

#if IN_MAIN
static void describe(void *function)
{
    Dl_info info;
    CHECK(dladdr(function, &info));
    printf("%s in %s at %#lx\n", info.dli_sname ? info.dli_sname : "no symbol",
           basename(info.dli_fname), (long)((char *)function - (char *)info.dli_fbase));
}

int main(void)
{
    void *functions[] = {twice,
                         one_add,
                         two_call,
                         one_private(),
                         puts,
                         longjmp,
                         pthread_create,
                         look_up(RTLD_DEFAULT, "two_add"),
                         look_up(RTLD_DEFAULT, "vfork"),
                         look_up(RTLD_NEXT, "dlopen")};
    for (long i = 0; i < COUNT(functions); i++)
        describe(functions[i]);
}
#endif
