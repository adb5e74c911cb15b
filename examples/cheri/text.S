/* libtext.so: a parser, with the faults that a parser may come to have. */
#include "purecap/calls.h"
#include "purecap/toolchain/purecap.inc"

/* for_each_word(text, visit) calls visit(word, length, checksum) with a capability to just the word. */
function for_each_word
    enter 0, S0, S1, S2, S3
    copy S0, A0
    copy S1, A1
1:  copy S2, S0
    set T1, '!'
2:  load_byte T0, S0, 0
    if_below T0, T1, 3f
    advance S0, S0, 1
    goto 2b
3:  difference S3, S0, S2
    bound S2, S2, S3
    copy A0, S2
    copy A1, S3
    invoke checksum
    copy A2, A0
    copy A0, S2
    copy A1, S3
    call_pointer S1
    load_byte T0, S0, 0
    advance S0, S0, 1
    if_nonzero T0, 1b
    leave 0, S0, S1, S2, S3
    return
end for_each_word

/* fault_overread(word, length) */
function fault_overread
    plus A1, A1, 1
    tail_invoke checksum
end fault_overread

function fault_stack
    load A0, SP, 0 /* On one shared stack, this would be its caller's. */
    return
end fault_stack

function fault_import
    tail_invoke vault_export_key
end fault_import

function fault_variable
    address_of T0, vault_uses
    store_word ZERO, T0, 0
    return
end fault_variable

function fault_syscall
    set A0, 0
    set A1, 0
    system_call CALL_EXIT
end fault_syscall
