#include "tests/support/assembly.h"

#if IN_MAIN
// Has libone change the return address of this call to the label below.
FUNCTION(is_diverted)
    PUSH(%rbx)
    lea     -8(%rsp), %rdi
    lea     1f(%rip), %rsi
    mov     $1, %ebx
    call    one_overwrite@PLT
    xor     %ebx, %ebx
1:  mov     %ebx, %eax
    POP(%rbx)
    ret
END(is_diverted)
#endif
