#include "tests/support/assembly.h"

.macro descend other
    mov     %rdi, %rax
    test    %rdi, %rdi
    jz      1f
    PUSH(%rdi)
    dec     %rdi
    call    \other@PLT
    POP(%rdi)
    inc     %rax
1:  ret
.endm

#if IN_ONE
FUNCTION(one_descend)
    descend two_descend
END(one_descend)
#elif IN_TWO
FUNCTION(two_descend)
    descend one_descend
END(two_descend)
#endif
