#include "tests/cheri/support.inc"

#define CANARY 0x5a5a
#define SCRIBBLED 128
#define NEVER 1000000000
#define STORM 40

/* Writes over the stack below it, and returns the stack pointer that it was given. */
.macro scribbler name, has_one_stack=1
variable \name\()_base, local
    .quad 0
end \name\()_base

function \name
    .if \has_one_stack
    address_of T0, \name\()_base
    load_word T1, T0, 0
    get_base T2, SP
    store_word T2, T0, 0
    if_zero T1, 1f
    check_that if_equal, T1, T2
1:
    .endif
    copy A0, SP
    .set .Lbelow, 0
    .rept SCRIBBLED / 16
    .set .Lbelow, .Lbelow + 16
    store ZERO, SP, -.Lbelow
    .endr
    return
end \name
.endm

.macro guard
    enter 16, S0
    set S0, CANARY
    store_word S0, SP, 0
.endm

.macro unguard
    check_value S0, CANARY
    load_word T0, SP, 0
    check_value T0, CANARY
    leave 16, S0
.endm

#if IN_TWO
scribbler two_scribble

/* Adds what the callback at A1 makes of A0. */
function two_work
    guard
    call_pointer A1
    plus A0, A0, 1
    unguard
    return
end two_work

function two_jump
    guard
    invoke longjmp
end two_jump
#endif

#if IN_ONE
scribbler one_scribble

variable buffer, local
    .zero JMP_BUF_BYTES
end buffer

function one_empty
    return
end one_empty

/* A first entry, a callback, a call that stays, a longjmp and a tail call. */
function one_work
    guard
    enter 0, S1, S2
    copy S1, A1
    invoke two_work
    copy S2, A0
    address_of T0, one_empty
    call_pointer T0
    address_of A0, buffer
    invoke setjmp
    if_nonzero A0, 1f
    address_of A0, buffer
    invoke two_jump
1:  copy A0, S2
    copy A1, S1
    leave 0, S1, S2
    unguard
    tail_invoke two_work
end one_work

function one_makes_pointer
1:  code_of A0, 1b
    seal_entry A0, A0
    return
end one_makes_pointer

function one_stays
    enter
    address_of T0, one_empty
    call_pointer T0
    leave
    return
end one_stays
#endif

#if IN_MAIN
variable handled, local
    .quad 0
end handled

variable escape, local
    .zero JMP_BUF_BYTES
end escape

variable other_stack, local
    .zero 2032
end other_stack

scribbler main_scribble, 0

function double, local
    guard
    sum A0, A0, A0
    unguard
    return
end double

/* Uses every compartment's stack. No two may be the same one. */
function returning_handler, local
    enter 0, S0, S1
    check_value A0, SIGALRM
    address_of T0, handled
    load_word T1, T0, 0
    plus T1, T1, 1
    store_word T1, T0, 0
    call_local main_scribble
    get_base S0, A0
    invoke one_scribble
    check_fact get_length, A0, STACK_BYTES
    get_base S1, A0
    invoke two_scribble
    check_fact get_length, A0, STACK_BYTES
    get_base A0, A0
    check_that if_unequal, A0, S0
    check_that if_unequal, A0, S1
    check_that if_unequal, S0, S1
    leave 0, S0, S1
    return
end returning_handler

function jumping_handler, local
    call_local returning_handler
    address_of A0, escape
    invoke longjmp
end jumping_handler

.macro set_alarm handler, delay, interval=0
    set A0, SIGALRM
    address_of A1, \handler
    invoke signal
    check_value A0, 0
    set A0, \delay
    set A1, \interval
    invoke ualarm
.endm

/* The stepper interrupts each instruction from here to `window_end`. */
function window, local
    guard
    set A0, 10
    address_of A1, double
    invoke one_work
    check_value A0, 43
    unguard
window_end:
    return
end window

.macro wait_for_signals count
    address_of S3, handled
    set S2, \count
.Lwait\@:
    load_word T0, S3, 0
    if_below T0, S2, .Lwait\@
.endm

/* The one signal was handled, each stack is as it was, and another signal gets through. */
function check_aftermath, local
    enter 0, S2, S3
    address_of T0, handled
    load_word T0, T0, 0
    check_value T0, 1
    invoke one_scribble
    check_stack_is_empty A0
    invoke two_scribble
    check_stack_is_empty A0
    set_alarm returning_handler, 1
    wait_for_signals 2
    leave 0, S2, S3
    return
end check_aftermath

case returning
    set_alarm returning_handler, NEVER
    call_local window
    call_local check_aftermath
end_case returning

case jumping
    set_alarm jumping_handler, NEVER
    address_of A0, escape
    invoke setjmp
    if_nonzero A0, 1f
    call_local window
    fail
1:  call_local check_aftermath
end_case jumping

/* As a coroutine would, with live data on the stack that it left. */
case on_other_stack
    set_alarm returning_handler, NEVER
    guard
    copy S1, SP
    address_of SCRATCH, other_stack
    advance SP, SCRATCH, 2032
    call_local window
    copy SP, S1
    unguard
    call_local check_aftermath
end_case on_other_stack

#ifdef __aarch64__
/* Once floating point is in use, a crossing has more to do. */
case with_floating
    set_alarm returning_handler, NEVER
    fmov d8, 2.0
    fmov x19, d8
    call_local window
    fmov x10, d8
    check_that if_equal, T0, S0
    call_local check_aftermath
end_case with_floating

case crossing_with_floating
    fmov d8, 2.0
    call_local crossing
end_case crossing_with_floating
#endif

case storm
    set_alarm returning_handler, 499, 499
    address_of S0, handled
    set S1, STORM
1:  call_local window
    load_word T0, S0, 0
    if_below T0, S1, 1b
    set_alarm returning_handler, 0
end_case storm

case unhandled
    set A0, 1
    set A1, 0
    invoke ualarm
1:  goto 1b
end_case unhandled

case not_a_function
    set A0, SIGALRM
    copy A1, LINK /* The landing, which would pop the loader's own frame. */
    invoke signal
    check_value A0, -22
    invoke one_makes_pointer /* The loader would give this a trampoline, for the wrong holder. */
    copy A1, A0
    set A0, SIGALRM
    invoke signal
    check_value A0, -22
end_case not_a_function

/* The stepper counts from each of these to its end. */
.macro counted name, callee
case \name
    invoke \callee
\name\()_start:
    invoke \callee
\name\()_end:
end_case \name
.endm

counted crossing, one_empty
counted staying, one_stays
end_cases
#endif
