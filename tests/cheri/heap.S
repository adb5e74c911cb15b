#include "tests/cheri/support.inc"

#define EFAULT 14

.macro allocate register, size
    set A0, \size
    invoke malloc
    copy \register, A0
.endm

.macro release register
    copy A0, \register
    invoke free
.endm

#if IN_ONE
variable one_kept
    .zero 16
end one_kept

function one_reads
    load_word A0, A0, 0
    return
end one_reads

/* Calls A1 while A0 is in a register that only the Trusted Stack holds. Returns its tag. */
function one_holds
    enter 0, S0
    copy S0, A0
    set A0, 0
    call_pointer A1
    get_tag A0, S0
    leave 0, S0
    return
end one_holds
#endif

#if IN_MAIN
case interface
    allocate S0, 40
    check_fact get_length, S0, 40
    address_of T0, one_kept
    store T0, S0, 16
    store_word T0, S0, 32
    copy A0, S0
    set A1, 100001
    invoke realloc
    copy S0, A0
    get_length T0, S0
    set T1, 100000
    check_that if_below, T1, T0
    load T0, S0, 16
    check_fact get_tag, T0, 1
    load_word T1, S0, 32
    check_that if_equal, T0, T1
    release S0
    set A0, 0
    invoke free
    allocate S0, 0x4000000
    check_value S0, 0
    set A0, 1 << 40
    set A1, 1 << 40
    invoke calloc
    check_value A0, 0
end_case interface

case overflow
    allocate S0, 40
    store_byte ZERO, S0, 40
end_case overflow

case reused_at_once
    allocate S0, 48
    store S0, S0, 16
    release S0
    allocate S1, 48
    check_that if_equal, S0, S1
    load T0, S1, 16
    check_value T0, 0
    check_fact get_tag, T0, 0
    store_word S1, S1, 0
end_case reused_at_once

.macro free_and_allocate_again
    allocate S0, 48
    release S0
    allocate S1, 48
.endm

case stale_read
    free_and_allocate_again
    advance A0, S0, 8
    set T0, 8
    bound A0, A0, T0
    invoke one_reads
end_case stale_read

case stale_write
    free_and_allocate_again
    store S1, S0, 0
end_case stale_write

case stale_system_call
    free_and_allocate_again
    set A0, 1
    copy A1, S0
    set A2, 1
    invoke write
    check_value A0, -EFAULT
end_case stale_system_call

#ifdef __riscv
case recolored
    free_and_allocate_again
    li t0, -1
    ccsettype s2, s2, t0
    load_word T0, S0, 0
end_case recolored
#endif

case double_free
    free_and_allocate_again
    release S0
end_case double_free

case free_inside
    allocate S0, 48
    advance S0, S0, 16
    release S0
end_case free_inside

case free_part
    allocate S0, 48
    set T0, 16
    bound S0, S0, T0
    release S0
end_case free_part

case free_address
    allocate S0, 48
    plus S0, S0, 0
    release S0
end_case free_address

case free_variable
    address_of S0, one_kept
    release S0
end_case free_variable

/* Frees enough bytes, and enough blocks, for a sweep. */
function churn, local
    enter 0, S0
    set S0, 1100
1:  set A0, 600
    invoke malloc
    store_word A0, A0, 0
    invoke free
    plus S0, S0, -1
    if_nonzero S0, 1b
    leave 0, S0
    return
end churn

/* Leaves S0 stale and swept, in a register and in each kind of memory. */
.macro sweep_and_check
    allocate S0, 48
    allocate S1, 48
    address_of S2, one_kept
    store S0, S1, 0
    store S1, S1, 16
    store S0, S2, 0
    store S0, SP, 0
    release S0
    copy A0, S0
    address_of A1, churn
    invoke one_holds
    check_value A0, 0
    .irp place, S1, S2, SP
    load T0, \place, 0
    check_fact get_tag, T0, 0
    .endr
    check_fact get_tag, S0, 0
    load T0, S1, 16
    store_word T0, T0, 32
.endm

case swept
    sweep_and_check
end_case swept

case swept_read
    sweep_and_check
    load_word T0, S0, 0
end_case swept_read

case no_color_left
    set S1, 0
1:  allocate S0, 8
    plus S1, S1, 1
    if_nonzero S0, 1b
    check_value S1, 1025
end_case no_color_left
end_cases
#endif
