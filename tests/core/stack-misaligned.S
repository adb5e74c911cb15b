#include "tests/support/assembly.h"

#if IN_MAIN
FUNCTION(call_misaligned)
    PUSH(%rbp)
    .cfi_offset %rbp, -16
    mov     %rsp, %rbp
    .cfi_def_cfa_register %rbp
    sub     %rdx, %rsp
    call    one_add@PLT
    leave
    .cfi_def_cfa %rsp, 8
    ret
END(call_misaligned)
#endif
