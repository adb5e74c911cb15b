#include "tests/cheri/support.inc"

#if IN_TWO
stack_reporter two_open
stack_reporter two_secret
    .global two_alias
    .type two_alias, @function
    .set two_alias, two_secret

variable two_variable
    .quad 3
end two_variable
#endif

#if IN_ONE
.macro forward name, callee
function \name
    enter
    invoke \callee
    get_base A0, A0
    get_base A1, SP
    leave
    return
end \name
.endm

forward one_open, two_open
forward one_secret, two_secret
forward one_alias, two_alias

function one_by_pointer
    address_of T0, two_secret
    jump_pointer T0
end one_by_pointer

function one_handler
    set A0, SIGALRM
    address_of A1, two_secret
    tail_invoke signal
end one_handler

function one_reads
    address_of T0, two_variable
    load_word A0, T0, 0
    return
end one_reads

function one_writes
    address_of T0, two_variable
    store_word ZERO, T0, 0
    return
end one_writes
#endif

#if IN_MAIN
.irp name, open, secret, alias, by_pointer, handler, reads, writes
case \name
    invoke one_\name
    invoke one_\name
end_case \name
.endr

case one_stack_for_both
    invoke one_open
    check_that if_equal, A0, A1
end_case one_stack_for_both

case unrestricted
    invoke two_secret
    address_of T0, two_variable
    store_word ZERO, T0, 0
end_case unrestricted
end_cases
#endif
