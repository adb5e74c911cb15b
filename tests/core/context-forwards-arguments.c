#include "tests/support/harness.h"

#define EIGHT(n) (n) + 1, (n) + 2, (n) + 3, (n) + 4, (n) + 5, (n) + 6, (n) + 7, (n) + 8
#define ARGUMENT_COUNT 64

void one_forward(void);
void two_check(int count, ...);

#if IN_ONE
__asm__(".text; .globl one_forward; .type one_forward, @function\n"
        "one_forward: .cfi_startproc; xor %eax, %eax; jmp two_check@PLT; .cfi_endproc");
#endif

#if IN_TWO
void two_check(int count, ...)
{
    va_list arguments;
    va_start(arguments, count);
    for (int i = 1; i <= count; i++)
        CHECK(va_arg(arguments, int) == i);
    va_end(arguments);
    puts("all are there");
}
#endif

#if IN_MAIN
int main(void)
{
    static char stack[256 * KIB];
    ucontext_t home, context;
    CHECK(getcontext(&context) == 0);
    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    context.uc_link = &home;
    makecontext(&context, one_forward, ARGUMENT_COUNT + 1, ARGUMENT_COUNT, EIGHT(0), EIGHT(8),
                EIGHT(16), EIGHT(24), EIGHT(32), EIGHT(40), EIGHT(48), EIGHT(56));
    CHECK(swapcontext(&home, &context) == 0);
}
#endif
