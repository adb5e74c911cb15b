// Each function returns its argument plus 3. entry-patched.c knows the lengths of their instructions.
#include "tests/support/assembly.h"

#if IN_ONE
.macro add_three
    .rept 3
    add     $1, %rax
    .endr
.endm

    .text
    .balign 16
FUNCTION(one_straight)
    mov     %rdi, %rax
    add_three
    ret
END(one_straight)

// This has no room for a jump, and needs some from its neighbours.
FUNCTION(one_tiny)
    mov     %edi, %eax
    ret
END(one_tiny)

FUNCTION(one_with_call)
    PUSH(%rbx)
    mov     %rdi, %rax
    call    1f
    add_three
    POP(%rbx)
1:  ret
END(one_with_call)

    .balign 16
    .skip   32, 0xcc
FUNCTION(one_with_branch)
    mov     %rdi, %rax
    jmp     1f
    int3
1:  add_three
    ret
END(one_with_branch)
#endif
