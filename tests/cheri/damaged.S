#include "tests/cheri/support.inc"

#if !IS_PROGRAM
/* The only capability to data of its own. */
variable own, local
    .quad 0, 0
end own

function chosen, local
    set A0, 9
    return
end chosen

/* The test makes each pointer to a function of its own call this as a resolver. */
function chooser, local
    code_of A0, chosen
    seal_entry A0, A0
    return
end chooser

function write_own
    address_of T0, own
    store_word ZERO, T0, 0
    return
end write_own

function call_chosen
    address_of T0, chooser
    jump_pointer T0
end call_chosen
#else
function main
    enter
    invoke write_own
    invoke call_chosen
    leave
    return
end main
#endif
