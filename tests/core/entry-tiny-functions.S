#include "tests/support/assembly.h"

#define LOCAL(name) .type name, @function; name: .cfi_startproc

#if IN_ONE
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
FUNCTION(one_jump)
    jmp     .Lnext
END(one_jump)
FUNCTION(one_next)
.Lnext:
    lea     1(%rdi), %eax
    ret
END(one_next)

LOCAL(nothing)
    ret
END(nothing)
LOCAL(zero)
    xor     %eax, %eax
    ret
END(zero)
LOCAL(same)
    xchg    %edi, %eax
    ret
END(same)
LOCAL(next)
    lea     1(%rdi), %eax
    ret
END(next)
FUNCTION(one_neighbour)
    mov     $1, %eax
    ret
END(one_neighbour)

    .section .data.rel.ro, "aw"
    .balign 8
    .globl  one_hidden
    .type   one_hidden, @object
one_hidden:
    .quad   nothing, zero, same, next
    .size   one_hidden, . - one_hidden
#endif
