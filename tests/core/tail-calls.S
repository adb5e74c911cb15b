#include "tests/support/assembly.h"

.macro twins own, other
FUNCTION(\own\()_direct)
    sub     $1, %rdi
    js      1f
    jmp     \other\()_direct@PLT
1:  mov     %rsp, %rax
    ret
END(\own\()_direct)

FUNCTION(\own\()_indirect)
    sub     $1, %rdi
    js      1f
    xchg    %rsi, %rdx
    jmp     *%rdx
1:  mov     %rsp, %rax
    ret
END(\own\()_indirect)

FUNCTION(\own\()_with_stack)
    sub     $1, %rdi
    js      1f
    jmp     \other\()_with_stack@PLT
1:  mov     8(%rsp), %rax
    sub     16(%rsp), %rax
    ret
END(\own\()_with_stack)
.endm

#if IN_ONE
    twins   one, two
#elif IN_TWO
    twins   two, one
#endif
