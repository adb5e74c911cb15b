#include "tests/cheri/support.inc"

#define JUMPS 3000 /* More than the Trusted Stack has frames. */
#define STATE_PC 16
#define STATE_BYTES 240
#ifdef __riscv
#define STATE_S0 48
#define STATE_SP 208
#else
#define STATE_S0 32
#define STATE_SP 192
#endif

.macro define_buffer name, size
variable \name, local
    .zero \size
end \name
.endm

/* Calls A0, and passes on A1 and A2. */
.macro relay name
function \name
    enter 32
    copy T0, A0
    copy A0, A1
    copy A1, A2
    call_pointer T0
    leave 32
    return
end \name
.endm

#if IN_TWO
stack_reporter two_stack
relay two_relay

function two_jumps
    enter 32
    invoke longjmp
end two_jumps
#endif

#if IN_ONE
stack_reporter one_stack
define_buffer own_buffer, JMP_BUF_BYTES
define_buffer state, STATE_BYTES

function one_relays_jump
    enter 32
    invoke two_jumps
end one_relays_jump

function one_catches
    enter 16
    set T0, 1234
    store_word T0, SP, 0
    address_of A0, own_buffer
    invoke setjmp
    if_nonzero A0, 1f
    address_of A0, one_relays_jump
    address_of A1, own_buffer
    set A2, 5
    invoke two_relay
1:  load_word T0, SP, 0
    check_value T0, 1234
    leave 16
    return
end one_catches

function one_sets_and_returns
    enter
    invoke setjmp
    leave
    return
end one_sets_and_returns

/* Would go on as its caller, by the handle in its caller's buffer at A0. */
function one_borrows_handle
    load S0, A0, JMP_BUF_HANDLE
    address_of A0, own_buffer
    invoke setjmp
    if_nonzero A0, 1f
    address_of A0, own_buffer
    store S0, A0, JMP_BUF_HANDLE
    invoke longjmp
1:  fail
end one_borrows_handle

/* A0 is its caller's stack pointer, and A1 where the call returns to. */
function one_walks
    enter 0, S0, S1, S2, S3
    copy S0, A0
    copy S1, A1
    copy S3, LINK
    set A0, 0
    invoke dl_c18n_get_trusted_stack
    copy S2, A0
    copy A1, S2
    copy A0, S3
    invoke dl_c18n_is_trampoline
    check_value A0, 1
    copy A1, S2
    copy A0, S1
    invoke dl_c18n_is_trampoline
    check_value A0, 0

    address_of A0, state
    copy A1, S2
    invoke dl_c18n_pop_trusted_stack
    copy S2, A0
    address_of T0, state
    load T1, T0, STATE_PC
    check_that if_equal, T1, S1
    load T1, T0, STATE_SP
    check_that if_equal, T1, S0
    load T1, T0, STATE_S0
    check_value T1, 4321
    copy A0, S3
    invoke dl_c18n_get_trusted_stack
    check_that if_equal, A0, S2

    set S0, 0
1:  address_of A0, state
    copy A1, S2
    invoke dl_c18n_pop_trusted_stack
    copy S2, A0
    plus S0, S0, 1
    if_nonzero S2, 1b
    check_value S0, 3 /* main, libc and the program's entry. */
    leave 0, S0, S1, S2, S3
    return
end one_walks

function one_pops_into_too_little
    set A0, 0
    invoke dl_c18n_get_trusted_stack
    copy A1, A0
    advance SP, SP, -32
    local_of A0, 0, 32
    invoke dl_c18n_pop_trusted_stack
    fail
end one_pops_into_too_little
#endif

#if IN_MAIN
define_buffer buffer, JMP_BUF_BYTES

.macro check_libraries_are_left
    invoke one_stack
    check_stack_is_empty A0
    invoke two_stack
    check_stack_is_empty A0
.endm

case repeatedly
    set S0, JUMPS
1:  copy S1, SP
    address_of A0, buffer
    invoke setjmp
    if_nonzero A0, 2f
    set S1, 0
    address_of A0, buffer
    set A1, 0
    invoke one_relays_jump
2:  check_value A0, 1
    copy T0, SP
    check_that if_equal, S1, T0
    plus S0, S0, -1
    if_nonzero S0, 1b
    check_libraries_are_left
end_case repeatedly

case to_the_middle
    address_of A0, one_catches
    invoke two_relay
    check_value A0, 5
    check_libraries_are_left
end_case to_the_middle

case to_a_returned_call
    address_of A0, one_sets_and_returns
    address_of A1, buffer
    invoke two_relay
    address_of A0, buffer
    invoke longjmp
end_case to_a_returned_call

case forged_handle
    address_of A0, buffer
    invoke setjmp
    address_of A0, buffer
    load_word T0, A0, JMP_BUF_HANDLE
    store_word T0, A0, JMP_BUF_HANDLE
    invoke longjmp
end_case forged_handle

case borrowed_handle
    address_of A0, buffer
    invoke setjmp
    address_of A0, buffer
    invoke one_borrows_handle
end_case borrowed_handle

variable jumps_at_exit, local
    .quad 0
end jumps_at_exit

function destructor, local
    address_of T0, jumps_at_exit
    load_word T0, T0, 0
    if_zero T0, 1f
    address_of A0, buffer
    invoke longjmp
1:  return
end destructor
    run_at fini_array, destructor

case out_of_exit
    address_of A0, buffer
    invoke setjmp
    if_nonzero A0, 1f
    address_of T0, jumps_at_exit
    store_word T0, T0, 0
    invoke exit
1:
end_case out_of_exit

/* Reads the return address of the program's entry, and jumps there. */
case to_the_loader
    set A0, 0
    invoke dl_c18n_get_trusted_stack
    copy S0, A0
1:  address_of A0, buffer
    copy A1, S0
    invoke dl_c18n_pop_trusted_stack
    copy S0, A0
    if_nonzero S0, 1b
    address_of A0, buffer
    load T0, A0, STATE_PC
    jump_pointer T0
end_case to_the_loader

case read_handle
    address_of A0, buffer
    invoke setjmp
    address_of A0, buffer
    load A0, A0, JMP_BUF_HANDLE
    load A0, A0, 0
end_case read_handle

case walk
    set S0, 4321
    copy A0, SP
    code_of A1, 1f
    invoke one_walks
1:
end_case walk

case no_room
    invoke one_pops_into_too_little
end_case no_room

case trampoline_target
    address_of A0, trampoline_target
    invoke dl_c18n_get_trampoline_target
    code_of T0, trampoline_target
    check_that if_equal, A0, T0
    copy A0, T0
    invoke dl_c18n_get_trampoline_target
    check_value A0, 0
end_case trampoline_target
end_cases
#endif
