/*
 * For the tests' programs. The first argument of ./main names a `case`, which succeeds by reaching
 * `end_case`. A check that fails is an illegal instruction, which the loader reports with its place.
 */
#include "purecap/calls.h"
#include "purecap/libc/setjmp.h"
#include "purecap/toolchain/purecap.inc"

#define STACK_BYTES 0x40000
#define LOCALS 64
#define CASE_NAME_BYTES 32
#define SIGALRM 14

.macro fail
    .4byte 0
.endm

.macro check_that branch, left, right
    \branch \left, \right, .Lholds\@
    fail
.Lholds\@:
.endm

.macro check_value register, value
    set SCRATCH, \value
    check_that if_equal, \register, SCRATCH
.endm

/* check_fact get_length, A0, 8 */
.macro check_fact getter, register, value
    \getter T3, \register
    check_value T3, \value
.endm

.macro say text
    string_of A1, "\text"
    copy A0, A1
    invoke strlen
    copy A2, A0
    string_of A1, "\text"
    set A0, 1
    invoke write
.endm

/* A function that returns its own stack pointer. */
.macro stack_reporter name
function \name
    copy A0, SP
    return
end \name
.endm

/* The stack pointer in `register` is at the top of its stack: nothing is left on that. */
.macro check_stack_is_empty register
    get_base T2, \register
    difference T2, \register, T2
    check_value T2, STACK_BYTES
.endm

#if IN_MAIN
.macro case name
    .pushsection .data.cases, "aw"
    .asciz "\name"
    .balign CASE_NAME_BYTES
    pointer \name
    .balign CASE_NAME_BYTES
    .popsection
function \name, local
    enter LOCALS, S0, S1, S2, S3
.endm

.macro end_case name
    set A0, 0
    leave LOCALS, S0, S1, S2, S3
    return
end \name
.endm

/* After the last case. */
.macro end_cases
    .section .data.cases, "aw"
end cases
.endm

    .section .data.cases, "aw"
    .balign CASE_NAME_BYTES
    begin_symbol cases, local, @object

function main
    enter 0, S0, S1, S2
    copy S2, A0
    copy S0, A1
    address_of S1, cases
1:  load A0, S0, 16
    copy A1, S1
    invoke strcmp
    advance S1, S1, 2 * CASE_NAME_BYTES
    if_nonzero A0, 1b
    load T0, S1, -CASE_NAME_BYTES
    copy A0, S2
    copy A1, S0
    leave 0, S0, S1, S2
    jump_pointer T0
end main
#endif
