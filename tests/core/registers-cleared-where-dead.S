#include "tests/support/assembly.h"

#if IN_ONE
// Returns what it has saved, as a look at its stack would find it.
FUNCTION(one_saves)
    PUSH(%rbx)
    mov     (%rsp), %rax
    POP(%rbx)
    ret
END(one_saves)

// memset runs in its caller, and with no bytes to set it leaves rdi alone.
FUNCTION(one_uses_libc)
    PUSH(%rax)
    mov     %rsp, %rdi
    xor     %edx, %edx
    call    memset@PLT
    mov     $6, %ecx
    POP(%rdx)
    ret
END(one_uses_libc)
#endif

#if IN_MAIN
FUNCTION(saved_by_callee)
    PUSH(%rbx)
    mov     $7, %ebx
    call    one_saves@PLT
    POP(%rbx)
    ret
END(saved_by_callee)

FUNCTION(left_by_callee)
    PUSH(%rax)
    call    one_uses_libc@PLT
    lea     (%rcx, %rdi), %rax
    POP(%rdx)
    ret
END(left_by_callee)
#endif
