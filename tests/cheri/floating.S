#include "tests/cheri/support.inc"

#define ALL 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31

/* Both halves of every vector register. */
.macro fill value
    advance SP, SP, -16
    set T0, \value
    store_word T0, SP, 0
    store_word T0, SP, 8
    .irp n, ALL
    ldr q\n, [sp]
    .endr
    advance SP, SP, 16
.endm

.macro check_vectors first, last, low, high
    advance SP, SP, -16
    .irp n, ALL
    .if \n >= \first && \n <= \last
    str q\n, [sp]
    load_word T0, SP, 0
    check_value T0, \low
    load_word T0, SP, 8
    check_value T0, \high
    .endif
    .endr
    advance SP, SP, 16
.endm

#if IN_TWO
function two_inspects
    check_vectors 0, 7, 1, 1
    check_vectors 8, 31, 0, 0
    fill 2
    return
end two_inspects

function two_jumps
    fill 2
    invoke longjmp
end two_jumps
#endif

#if IN_ONE
function one_passes_on
    fill 1
    tail_invoke two_inspects
end one_passes_on
#endif

#if IN_MAIN
variable buffer, local
    .zero JMP_BUF_BYTES
end buffer

variable handled, local
    .quad 0
end handled

.macro check_return_from_two saved
    check_vectors 0, 3, 2, 2
    check_vectors 4, 7, 0, 0
    check_vectors 8, 15, \saved, 0
    check_vectors 16, 31, 0, 0
.endm

case crossing
    fill 1
    invoke two_inspects
    check_return_from_two 1
    fill 3
    invoke one_passes_on
    check_return_from_two 3
end_case crossing

/* The crossing is open when floating point is first used. */
case first_use
    invoke one_passes_on
    check_return_from_two 0
end_case first_use

case jump
    fill 3
    address_of A0, buffer
    invoke setjmp
    if_nonzero A0, 1f
    fill 4
    address_of A0, buffer
    invoke two_jumps
1:  check_vectors 8, 15, 3, 0
end_case jump

function handler, local
    check_vectors 0, 31, 0, 0
    fill 5
    address_of T0, handled
    store_word T0, T0, 0
    return
end handler

.macro set_alarm delay
    set A0, SIGALRM
    address_of A1, handler
    invoke signal
    set A0, \delay
    set A1, 0
    invoke ualarm
.endm

case interrupted
    address_of S0, handled
1:  store_word ZERO, S0, 0
    set_alarm 2000
    fill 6
    load_word T0, S0, 0
    if_nonzero T0, 1b
2:  load_word T0, S0, 0
    if_zero T0, 2b
    check_vectors 0, 31, 6, 6
end_case interrupted

end_cases
#endif
