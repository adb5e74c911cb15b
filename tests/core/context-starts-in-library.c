#include "tests/support/harness.h"

void one_body(int a, int b, int c, int d, int e, int f, int g, int h, int i);

#if IN_ONE
void one_body(int a, int b, int c, int d, int e, int f, int g, int h, int i)
{
    printf("%d %d %d %d %d %d %d %ld\n", a, b, c, d, e, f, g, two_add(h, 10 * i));
}
#endif

#if IN_MAIN
static void run(ucontext_t *home, ucontext_t *link)
{
    static char stack[256 * KIB];
    ucontext_t context;
    CHECK(getcontext(&context) == 0);
    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    context.uc_link = link;
    makecontext(&context, (void (*)(void))one_body, 9, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    CHECK(swapcontext(home, &context) == 0);
}

int main(void)
{
    ucontext_t home;
    run(&home, &home);
    CHECK(two_add(1, 2) == 3);
    run(&home, NULL);
    return 1;
}
#endif
