#include "tests/cheri/support.inc"

#if IN_LEFT
    .hidden left_stack, left_calls_right, left_peeks, left_writes
stack_reporter left_stack

function left_calls_right
    tail_invoke right_stack
end left_calls_right

/* Reads the address in A0 by its own code's capability. */
function left_peeks
    code_of T0, left_peeks
    set_address T0, T0, A0
    load_byte T0, T0, 0
    return
end left_peeks

function left_writes
    address_of T0, right_variable
    load_word T1, T0, 0
    store_word T1, T0, 0
    return
end left_writes
#endif

#if IN_RIGHT
    .hidden right_stack, right_variable, right_code
stack_reporter right_stack

variable right_variable
    .quad 1
end right_variable

function right_code
    code_of A0, right_code
    plus A0, A0, 0
    return
end right_code
#endif

#if IN_MAIN
.macro compare_stacks branch
    invoke left_stack
    get_base S0, A0
    get_base S1, SP
    check_that if_unequal, S0, S1
    invoke left_calls_right
    get_base A0, A0
    check_that \branch, S0, A0
.endm

case apart
    compare_stacks if_unequal
end_case apart

case together
    compare_stacks if_equal
end_case together

case peek_at_part
    invoke right_code
    invoke left_peeks
end_case peek_at_part

case peek_at_default
    code_of A0, peek_at_default
    invoke left_peeks
end_case peek_at_default

case peek_from_default
    invoke right_code
    code_of T0, peek_from_default
    set_address T0, T0, A0
    load_byte T0, T0, 0
end_case peek_from_default

case write_variable
    invoke left_writes
end_case write_variable
end_cases
#endif
