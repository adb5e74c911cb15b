#include "tests/cheri/support.inc"

#ifdef __riscv
#define UNSEALED -1
#else
#define UNSEALED 0
#endif
#define BOUNCES 5000 /* Twice this is far more than the Trusted Stack has frames. */

.macro fill source, registers:vararg
    .irp register, \registers
    copy \register, \source
    .endr
.endm

/* The registers besides the general ones in which unprivileged code can leave a capability. */
.macro each_special operation, register
#ifdef __riscv
    \operation\()_special DDC, \register
#else
    .irp special, DDC, CTPIDR_EL0, CID_EL0
    \operation\()_special \special, \register
    .endr
#endif
.endm

.macro fill_special special, register
#ifdef __riscv
    cspecialw \special, x\register
#else
    cmsr \special, \register
#endif
.endm

.macro check_special special, register
#ifdef __riscv
    cspecialr x\register, \special
#else
    cmrs \register, \special
#endif
    if_zero \register, .Lclear\@
    fail
.Lclear\@:
.endm

.macro check_zero registers:vararg
    .irp register, \registers
    if_zero \register, 1f
    fail
1:
    .endr
.endm

/* A register may be left with a sealed capability or a code address, but with nothing of `mark`. */
.macro check_unmarked mark, registers:vararg
    .irp register, \registers
    check_that if_unequal, \register, \mark
    .endr
.endm

.macro call_one_finds_nothing
    address_of A2, one_finds_nothing
    set A1, UNSEALED
    fill A1, OTHER_REGISTERS
    call_pointer A2
.endm

#if IN_TWO
stack_reporter two_stack

function two_bounce
    plus A0, A0, -1
    jump_pointer A1
end two_bounce
#endif

#if IN_ONE
stack_reporter one_stack

function one_inspects
    check_zero SAVED_REGISTERS
    check_unmarked A0, OTHER_REGISTERS
    each_special check, T0
    .irp register, ARGUMENT_REGISTERS
    check_that if_equal, \register, A0
    check_fact get_tag, \register, 1
    .endr
    return
end one_inspects

/* Leaves its own stack pointer everywhere, and a wrong one in its place. */
function one_scribbles
    fill SP, ARGUMENT_REGISTERS, SAVED_REGISTERS, OTHER_REGISTERS
    each_special fill, T0
    advance SP, SP, -512
    return
end one_scribbles

function one_calls_itself
    enter 0, S0
    copy S0, SP
    address_of T0, one_stack
    call_pointer T0
    check_that if_equal, A0, S0
    address_of T0, one_link
    call_pointer T0
1:  code_of T0, 1b
    check_that if_equal, A0, T0
    call_one_finds_nothing
    leave 0, S0
    return
end one_calls_itself

/* Whatever capability a trampoline leaves must be sealed. A1 is the type of an unsealed one. */
function one_finds_nothing
    .irp register, OTHER_REGISTERS
    get_tag A0, \register
    if_zero A0, 1f
#ifdef __riscv
    cgettype a0, x\register
#else
    gctype A0, \register
#endif
    check_that if_unequal, A0, A1
1:
    .endr
    return
end one_finds_nothing

function one_link
    copy A0, LINK
    return
end one_link

function one_bounce
    copy A2, SP
    check_stack_is_empty A2
    if_zero A0, 1f
    advance SP, SP, -32
    address_of A1, one_bounce
    tail_invoke two_bounce
1:  set A0, 77
    return
end one_bounce

/* Calls A0 with its own frame open, and A1 as the argument. */
function one_calls_back
    enter 16, S0
    copy S0, A1
    store_word S0, SP, 0
    copy T0, A0
    copy A0, A1
    call_pointer T0
    load_word T0, SP, 0
    check_that if_equal, T0, S0
    leave 16, S0
    return
end one_calls_back
#endif

#if IN_MAIN
case cleared_on_call
    fill SP, ARGUMENT_REGISTERS, SAVED_REGISTERS, OTHER_REGISTERS
    each_special fill, T0
    invoke one_inspects
    invoke succeed
end cleared_on_call

case cleared_on_return
    fill SP, SAVED_REGISTERS
    invoke one_scribbles
    check_that if_equal, A0, A1
    check_unmarked A0, OTHER_REGISTERS
    .irp register, ARGUMENT_REGISTERS
    .if \register > A1
    check_zero \register
    .endif
    .endr
    each_special check, T0
    copy A1, SP
    .irp register, SAVED_REGISTERS
    check_that if_equal, \register, A1
    check_fact get_tag, \register, 1
    .endr
    invoke one_stack
    check_stack_is_empty A0
    invoke succeed
end cleared_on_return

/* For the cases that do not keep their caller's registers. */
function succeed, local
    set A0, 0
    tail_invoke _exit
end succeed

/* Stacks are handed out in the order that they are first needed. */
.macro order_case name, first, second
case \name
    invoke \first
    check_fact get_length, A0, STACK_BYTES
    check_stack_is_empty A0
    get_base S0, A0
    get_base T0, SP
    check_that if_below, T0, S0
    invoke \second
    get_base T0, A0
    check_that if_below, S0, T0
end_case \name
.endm

order_case one_first, one_stack, two_stack
order_case two_first, two_stack, one_stack

case same_compartment
    invoke one_calls_itself
end_case same_compartment

case nothing_left
    call_one_finds_nothing
end_case nothing_left

case tail_calls
    set A0, BOUNCES
    invoke one_bounce
    check_value A0, 77
    invoke two_stack
    check_stack_is_empty A0
end_case tail_calls

case few_tail_calls
    set A0, 20
    invoke one_bounce
end_case few_tail_calls

function nest, local
    if_zero A0, 1f
    enter
    plus A1, A0, -1
    address_of A0, nest
    invoke one_calls_back
    plus A0, A0, 1
    leave
1:  return
end nest

case nested
    set A0, 1000
    call_local nest
    check_value A0, 1000
    invoke one_stack
    check_stack_is_empty A0
end_case nested

case too_deep
    set A0, 1100
    call_local nest
end_case too_deep

case stack_overflow
    call_local stack_overflow
end_case stack_overflow
end_cases
#endif
