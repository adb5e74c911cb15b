// A gate takes 64 bytes and each function 63, so the distances count up through 0x5fef010f.
#include "tests/support/assembly.h"

#if IN_ONE
    .text
    .skip   0x110800, 0xcc
    .globl  one_functions
    .type   one_functions, @function
one_functions:
    .rept   4096
    .cfi_startproc
    mov     $7, %eax
    ret
    .cfi_endproc
    .skip   57, 0xcc
    .endr
#endif
