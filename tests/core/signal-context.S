#include "tests/support/assembly.h"

// Each keeps its argument in the red zone and in a vector register across the fault, and returns
// their sum plus %rdx.
.macro faulting name, instruction:vararg
FUNCTION(\name)
    mov     %rdi, -128(%rsp)
    movq    %rdi, %xmm9
    xor     %edx, %edx
    lea     1f(%rip), %rsi
    \instruction
1:  movq    %xmm9, %rax
    add     -128(%rsp), %rax
    add     %rdx, %rax
    ret
END(\name)
.endm

#if IN_ONE
    faulting one_segv, mov (%rdx), %rdx
    faulting one_illegal, ud2
    faulting one_divide, div %rdx
    faulting one_trap, int3
#endif
