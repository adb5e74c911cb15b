#include "tests/support/assembly.h"

#if IN_ONE
FUNCTION(one_look_up)
    lea     .Ltable - 0x3ff00000(%rip), %r9
    mov     0x3ff00000(%r9, %rdi, 8), %rax
    ret
END(one_look_up)

    .section .rodata
.Ltable:
    .quad   40, 41, 42
#endif
