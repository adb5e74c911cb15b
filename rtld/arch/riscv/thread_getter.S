/*
 * __tls_get_addr. It runs in capability mode in its caller's compartment. a0 points at a module's
 * number and an offset, over which the loader has put the variable's capability.
 */
#include "instructions.inc"

#define PAIR_OFFSET 8

    .section .text.thread_getter, "ax"
    .balign 4
    .global thread_getter, thread_getter_end
thread_getter:
    ld t0, PAIR_OFFSET(a0)
    clc a0, 0, a0
    cgettag t2, a0
    bnez t2, 1f
    /* A pair with no relocation is for a variable of the program itself. */
    cincoffset a0, tp, t0
1:  ret
thread_getter_end:
