#include "tests/support/assembly.h"

#if IN_MAIN
// switch_stack(void **from, void *to)
FUNCTION(switch_stack)
    .irp saved, rbx, rbp, r12, r13, r14, r15
    PUSH(%\saved)
    .endr
    mov     %rsp, (%rdi)
    mov     %rsi, %rsp
    .irp saved, r15, r14, r13, r12, rbp, rbx
    POP(%\saved)
    .endr
    ret
END(switch_stack)
#endif
