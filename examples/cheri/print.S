/* libprint.so: text and numbers on standard output. */
#include "purecap/toolchain/purecap.inc"

#define DIGITS 32

/* print(text) */
function print
    enter 0, S0
    copy S0, A0
    invoke strlen
    copy A2, A0
    copy A1, S0
    set A0, 1
    leave 0, S0
    tail_invoke write
end print

/* print_line(label, number) */
function print_line
    enter DIGITS, S0
    copy S0, A1
    invoke print
    local_of A0, 0, DIGITS
    advance A0, A0, DIGITS - 2
    store_byte ZERO, A0, 1
    set T0, 10 /* A newline, and then the radix. */
    store_byte T0, A0, 0
1:  remainder T1, S0, T0
    quotient S0, S0, T0
    plus T1, T1, '0'
    advance A0, A0, -1
    store_byte T1, A0, 0
    if_nonzero S0, 1b
    invoke print
    leave DIGITS, S0
    return
end print_line
