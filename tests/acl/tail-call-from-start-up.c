#include "tests/support/harness.h"

void one_start(void);

#if IN_TWO
void two_secret(void)
{
    CHECK(write(STDOUT_FILENO, "reached\n", 8) == 8);
}
#endif

#if IN_MAIN
int main(void)
{
#ifdef COROUTINE
    static char stack[256 * KIB];
    ucontext_t context, home;
    make_coroutine(&context, one_start, stack, sizeof stack, &home);
    CHECK(swapcontext(&home, &context) == 0);
#elif defined(PLUGIN)
    open_plugin();
#endif
}
#endif
