// Functions too small for a jump, with no padding between them, and a hooked system call.
#include <asm/unistd.h>

#include "tests/support/assembly.h"

#if IN_ONE
// Keeps other functions' padding out of reach.
FUNCTION(one_filler)
    .rept   80
    inc     %eax
    .endr
    ret
END(one_filler)
FUNCTION(one_nothing)
    ret
END(one_nothing)
FUNCTION(one_zero)
    xor     %eax, %eax
    ret
END(one_zero)
FUNCTION(one_same)
    mov     %edi, %eax
    ret
END(one_same)
FUNCTION(one_next)
    lea     1(%rdi), %eax
    ret
END(one_next)
// Long enough to lend its bytes to the others.
FUNCTION(one_add_two)
    mov     %edi, %eax
    .rept   40
    inc     %eax
    dec     %eax
    .endr
    add     $2, %eax
    ret
END(one_add_two)

FUNCTION(one_set_limit)
    mov     $__NR_setrlimit, %eax
    syscall
    cltq
    nop
    ret
END(one_set_limit)
#endif
