// Each route returns whether the value 7 has come through.
#include "tests/support/assembly.h"

.macro route name, before, after
FUNCTION(route_\name)
    PUSH(%r12)
    mov     $7, %eax
    \before
    call    one_\name@PLT
    \after
    cmp     $7, %rax
    sete    %al
    POP(%r12)
    ret
END(route_\name)
.endm

.macro callee name, body
FUNCTION(one_\name)
    \body
    ret
END(one_\name)
.endm
