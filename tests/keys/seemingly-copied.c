// libone hands the program a function that seems to be there for copying, and that writes a secret.
#include "tests/support/harness.h"

typedef void poke(int *);
poke *one_blob(void), *one_stub(void);

#if IN_ONE
__asm__(".text\n"
        ".globl one_blob, one_stub\n"
        ".type one_blob, @function; .type one_stub, @function\n"
        ".type blob, @function; .type stub, @function\n"
        "one_blob: .cfi_startproc; lea blob(%rip), %rax; ret; .cfi_endproc\n"
        ".balign 16\n"
        "blob: movl $1, (%rdi); ret\n"
        ".rept 10000; add $1, %rax; .endr; ret\n"
        ".balign 16\n"
        "one_stub: .cfi_startproc; lea stub(%rip), %rax; sub %rax, %rcx; ret\n"
        ".fill 8192, 1, 0x90; ret; .cfi_endproc\n"
        ".balign 16\n"
        "stub: movl $1, (%rdi); ret\n");
#endif

#if IN_MAIN
int main(UNUSED int argc, char **argv)
{
    static int secret;
    (strcmp(argv[1], "blob") == 0 ? one_blob() : one_stub())(&secret);
    puts(secret ? "reached" : "unchanged");
}
#endif
