/* Counts to ten in memory, and exits with the number of interrupts. */
#include "tests/machine/riscv.inc"

tests:
    object a0, DATA, 32, EXECUTE
    sc a0, 16(a0)
    with csetaddr, a1, s11, RISCV_TIMER_DEADLINE
    li a2, -1
    sd a2, (a1)
    code t0, tick
    cspecialrw x0, t0, MTCC
    li t0, 0x80
    csrw mie, t0
    csrsi mstatus, 8
    li a3, 10
    li s1, 0
loop:
    ld t0, (a0)
    addi t0, t0, 1
    sd t0, (a0)
    bne t0, a3, loop
    j finish

tick:
    csrr s7, mepc
    addi s1, s1, 1
    sd a2, (a1)
    mret
