/* Calls compute at EL1, with a stack, and exits with 0. */
#include "formats/purecap/board.h"

    .globl _start, put, leave
_start:
    mov x0, #MORELLO_RAM + 0x400000
    mov sp, x0
    mov x0, #3 << 20 /* Floating point. */
    msr cpacr_el1, x0
    isb
    bl compute
    mov x0, #0
leave:
    adr x1, ending
    str x0, [x1, #8]
    mov x0, #MORELLO_SEMIHOSTING_EXIT
    hlt #0xf000

put:
    mov x1, #MORELLO_UART
    strb w0, [x1]
    ret

    .data
    .balign 8
ending:
    .quad MORELLO_SEMIHOSTING_EXIT_REASON, 0
