/* Calls compute in machine mode, with a stack, and exits with 0. */
#include "formats/purecap/board.h"

    .globl _start, put, leave
_start:
    li sp, RISCV_RAM + 0x400000
    call compute
    li a0, 0
leave:
    slli a0, a0, 16
    li t0, RISCV_EXIT_WITH_STATUS
    or a0, a0, t0
    li t0, RISCV_EXIT
    sw a0, (t0)
    j .

put:
    li t0, RISCV_UART
    sb a0, (t0)
    ret
