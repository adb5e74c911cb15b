/* libtwo has the bytes of wrpkru and xrstor in constants. Prints their work, and what remains. */
#include "tests/support/harness.h"

void two_compute(void);

#if IN_TWO
static long variable = 5;

/* Each starts with 3 in rax and 4 in r9, and with the carry set. The red zone must survive. */
#define TRY(instruction)                                                                           \
    do {                                                                                           \
        long out[5];                                                                               \
        __asm__ volatile("sub $256, %%rsp; movq $9, -8(%%rsp); movq $7, 8(%%rsp)\n"                \
                         "mov $3, %%eax; mov $4, %%r9d; mov %%rsp, %%rcx; stc\n" instruction "\n"  \
                         "setc %%cl; movzbl %%cl, %%ecx; add -8(%%rsp), %%rcx\n"                   \
                         "mov 8(%%rsp), %%rdx; mov %%r9, %%rsi; add $256, %%rsp"                   \
                         : "=&a"(out[0]), "=&c"(out[1]), "=&d"(out[2]),                            \
                           "=&S"(out[3]), [variable] "+m"(variable)                                \
                         :                                                                         \
                         : "r9", "cc");                                                            \
        printf("%lx %lx %lx %lx %lx\n", out[0], out[1], out[2], out[3], variable);                 \
    } while (0)

void two_compute(void)
{
    TRY("mov $0xc3ef010f, %%eax");
    TRY("mov $0x28ae0f11, %%r9d");
    TRY("mov $0x11ef010f22334455, %%r9");
    TRY("mov $-0x3c10fef1, %%rax");
    TRY("adc $0xc3ef010f, %%eax");
    TRY("xor $-0x3c10fef1, %%r9");
    TRY("cmp $0xef010f, %%r9d");
    TRY("test $0xef010f, %%eax");
    TRY("movq $0xef010f, 8(%%rsp)");
    TRY("lock addl $0xef010f, 8(%%rcx)");
    TRY("subq $0xef010f, %[variable]");
    TRY("imul $0xef010f, %%eax, %%r9d");
    TRY("lea -0x3c10fef1(%%rax, %%r9), %%r9d");
    TRY("lea 0x28ae0f11(%%r9), %%rax");
}
#endif

#if IN_MAIN
int main(void)
{
    two_compute();
    const volatile unsigned char *at = dlsym(RTLD_DEFAULT, "two_compute");
    int left = 0;
    for (int i = 0; i < 2 * KIB; i++)
        left += at[i] == 0x0f &&
                (at[i + 1] == 0x01 ? at[i + 2] == 0xef : at[i + 1] == 0xae && at[i + 2] == 0x28);
    printf("%d left\n", left);
}
#endif
