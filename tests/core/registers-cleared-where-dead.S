#include "tests/support/assembly.h"

#if IN_ONE
// Returns what it has saved, as a look at its stack would find it.
FUNCTION(one_saves)
    PUSH(%rbx)
    mov     (%rsp), %rax
    POP(%rbx)
    ret
END(one_saves)

// The same, but it hands them on to code that the analysis cannot see.
FUNCTION(one_saves_and_calls)
    PUSH(%rbx)
    call    two_add@PLT
    mov     (%rsp), %rax
    POP(%rbx)
    ret
END(one_saves_and_calls)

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
    call    *%rdi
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
