/*
 * Signs each word of a sentence, through three libraries. With the name of a fault as its argument,
 * it then commits that fault.
 */
#include "purecap/libc/setjmp.h"
#include "purecap/toolchain/purecap.inc"

#define BLOCK_BYTES 24

variable escape, local
    .zero JMP_BUF_BYTES
end escape

.macro say text
    string_of A0, "\text"
    invoke print
.endm

/* Called by libtext.so. */
function sign_word, local
    enter 0, S0
    copy S0, A2
    copy A2, A1
    copy A1, A0
    set A0, 1
    invoke write
    copy A0, S0
    invoke vault_sign
    copy A1, A0
    string_of A0, " is signed "
    leave 0, S0
    tail_invoke print_line
end sign_word

function give_up, local
    address_of A0, escape
    invoke longjmp /* With the word's length. */
end give_up

function main
    enter 0, S0, S1
    copy S0, A0
    copy S1, A1
    string_of A0, "capabilities keep libraries apart"
    address_of A1, sign_word
    invoke for_each_word

    address_of A0, escape
    invoke setjmp
    if_nonzero A0, 1f
    string_of A0, "enough said"
    address_of A1, give_up
    invoke for_each_word
1:  copy A1, A0
    string_of A0, "longjmp came back through libtext.so with "
    invoke print_line

    address_of A1, vault_uses
    load_word A1, A1, 0
    string_of A0, "uses of the key: "
    invoke print_line

    set A0, 0
    set T0, 2
    if_below S0, T0, 2f
    load A0, S1, 16
    call_local commit_fault
2:  leave 0, S0, S1
    return
end main

function overread, local
    string_of A0, "one word"
    address_of A1, fault_overread
    tail_invoke for_each_word
end overread

/* Returns a freed block, once another has been allocated. */
function freed_block, local
    enter 0, S0
    set A0, BLOCK_BYTES
    invoke malloc
    copy S0, A0
    invoke free
    set A0, BLOCK_BYTES
    invoke malloc
    copy A0, S0
    leave 0, S0
    return
end freed_block

function use_after_free, local
    enter
    call_local freed_block
    set A1, BLOCK_BYTES
    invoke checksum
    leave
    return
end use_after_free

function double_free, local
    enter
    call_local freed_block
    invoke free
    leave
    return
end double_free

#define FAULT_NAME_BYTES 16

.macro fault name, symbol
    .asciz "\name"
    .balign FAULT_NAME_BYTES
    pointer \symbol
.endm

variable faults, local
    fault overread, overread
    fault stack, fault_stack
    fault import, fault_import
    fault variable, fault_variable
    fault syscall, fault_syscall
    fault use-after-free, use_after_free
    fault double-free, double_free
    .byte 0
end faults

/* commit_fault(name) returns the program's status. */
function commit_fault, local
    enter 0, S0, S1
    copy S0, A0
    address_of S1, faults
1:  copy A0, S0
    copy A1, S1
    invoke strcmp
    if_zero A0, 2f
    advance S1, S1, FAULT_NAME_BYTES + 16
    load_byte T0, S1, 0
    if_nonzero T0, 1b
    say "the faults are overread, stack, import, variable, syscall, use-after-free and double-free\n"
    set A0, 2
    goto 3f
2:  load T0, S1, FAULT_NAME_BYTES
    call_pointer T0
    say "nothing stopped that: it takes policy.json, or --heap colored\n"
    set A0, 0
3:  leave 0, S0, S1
    return
end commit_fault
