/* The assembler knows no CHERI relocation for these, so edit.py turns each slot into MODEL's. */
#include "tests/cheri/support.inc"

#define INITIAL_EXEC 1
#define GENERAL_DYNAMIC 2

#ifdef __riscv
#define GAP 0
#define GET_THREAD_POINTER(rd) copy rd, 4
#else
#define GAP 32
#define GET_THREAD_POINTER(rd) cmrs rd, CTPIDR_EL0
#endif

.macro thread_variable name, section=.tdata
    .section \section, "awT"
    .balign 16
    .global \name
    .type \name, @tls_object
\name:
.endm

/* Each ABI's sequence. It leaves the variable's capability in A0. */
.macro find symbol
    .pushsection .data.rel.ro, "aw"
    .balign 16
.Lslot\@:
    pointer \symbol
    .zero 16
    .popsection
#ifdef __riscv
    code_of A0, .Lslot\@
#else
    adr x0, .Lslot\@
#endif
#if MODEL == INITIAL_EXEC
    load_word T1, A0, 8
    load_word T0, A0, 0
    GET_THREAD_POINTER(A0)
    advance_by A0, A0, T0
#ifndef __riscv
    bound A0, A0, T1
#endif
#elif defined(__riscv)
    invoke __tls_get_addr
#else
    load T0, A0, 0
    call_pointer T0
#endif
.endm

.macro check_variable symbol, value
    find \symbol
    load_word T0, A0, 0
    check_value T0, \value
.endm

#if IN_TWO
thread_variable two_secret
    .quad 99
end two_secret

thread_variable two_counter
    .quad 7
end two_counter

thread_variable two_pointer
    pointer two_plain
end two_pointer

thread_variable two_zeros, .tbss
    .zero 16
end two_zeros

variable two_plain
    .quad 5
end two_plain

function two_count
    enter
    check_variable two_secret, 99
    check_variable two_zeros, 0
    find two_pointer
    load T0, A0, 0
    load_word T0, T0, 0
    check_value T0, 5
    find two_counter
    load_word T0, A0, 0
    plus T0, T0, 1
    store_word T0, A0, 0
    leave
    return
end two_count

function two_jump
    set A1, 1
    tail_invoke longjmp
end two_jump
#endif

#if IN_ONE
thread_variable one_value
    .quad 1
end one_value

function one_call_back
    enter 0, S0
    copy S0, A0
    check_variable one_value, 1
    call_pointer S0
    check_variable one_value, 1
    leave 0, S0
    return
end one_call_back

function one_read_past
    enter
    find one_value
    load_word T0, A0, -16
    leave
    return
end one_read_past
#endif

#if IN_MAIN
thread_variable own
    .quad 3
end own

/* Local-exec. */
.macro check_own
    GET_THREAD_POINTER(T0)
    load_word T0, T0, GAP
    check_value T0, 3
.endm

function called_back, local
    check_own
    tail_invoke two_count
end called_back

case values
    check_own
    check_variable two_counter, 7
    address_of A0, called_back
    invoke one_call_back
    check_own
    check_variable two_counter, 8
end_case values

variable buffer, local
    .zero JMP_BUF_BYTES
end buffer

case after_jump
    address_of A0, buffer
    invoke setjmp
    if_nonzero A0, 1f
    address_of A0, buffer
    invoke two_jump
1:  check_own
end_case after_jump

case write_import
    find two_counter
    store_word ZERO, A0, 0
end_case write_import

case past_import
    find two_counter
    load_word T0, A0, 16
end_case past_import

case into_neighbour
    invoke one_read_past
end_case into_neighbour

#ifdef __riscv
/* What a linker leaves for general-dynamic code that uses the program's own variable. */
constant pair, local
    .quad 1, 0
end pair

case own_pair
    address_of A0, pair
    invoke __tls_get_addr
    load_word T0, A0, 0
    check_value T0, 3
end_case own_pair
#endif
end_cases
#endif
