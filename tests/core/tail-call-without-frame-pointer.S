#include "tests/support/assembly.h"

#if IN_ONE
FUNCTION(one_forward)
    LONG_NOP
    xor     %ebp, %ebp
    jmp     two_sum@PLT
END(one_forward)
#endif

#if IN_MAIN
FUNCTION(call_forward)
    PUSH(%rbp)
    PUSH(%rdi)
    PUSH(%rdi)
    call    one_forward@PLT
    POP(%rdi)
    POP(%rdi)
    POP(%rbp)
    ret
END(call_forward)
#endif
