#include "tests/support/assembly.h"

#if IN_ONE
// The loop's head is the entry.
FUNCTION(one_loop)
1:  add     %rdi, %rsi
    dec     %rdi
    jnz     1b
    mov     %rsi, %rax
    ret
END(one_loop)

// The loop's head is the third byte.
FUNCTION(one_short_loop)
    xor     %eax, %eax
1:  inc     %eax
    dec     %edi
    jnz     1b
    ret
END(one_short_loop)

// This branch has no long form.
FUNCTION(one_branch)
    jrcxz   1f
    mov     $1, %eax
    ret
1:  mov     $2, %eax
    ret
END(one_branch)

FUNCTION(one_relative)
    mov     number(%rip), %rax
    ret
END(one_relative)

FUNCTION(one_falls_through)
    inc     %edi
END(one_falls_through)
FUNCTION(one_fallen_into)
    lea     10(%rdi), %rax
    ret
END(one_fallen_into)

// It has no unwind tables and no size.
    .globl  one_undescribed
    .type   one_undescribed, @function
one_undescribed:
    lea     1000(%rdi), %rax
    ret

FUNCTION(one_knows_return_address)
    call    return_address
1:  lea     1b(%rip), %rdx
    cmp     %rax, %rdx
    sete    %al
    ret
END(one_knows_return_address)

return_address:
    .cfi_startproc
    mov     (%rsp), %rax
    ret
    .cfi_endproc

// The call returns into the first five bytes.
FUNCTION(one_calls_first)
    PUSH(%rax)
    call    *%rdi
    POP(%rdx)
    ret
END(one_calls_first)

    .section .rodata
number:
    .quad   1234
#endif
