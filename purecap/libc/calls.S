/* The functions that the loader does the work of. */
#include "purecap/calls.h"
#include "purecap/toolchain/purecap.inc"

.macro wrapper name, number
function \name
    system_call \number
    return
end \name
.endm

wrapper write, CALL_WRITE
wrapper ualarm, CALL_ALARM
wrapper calloc, CALL_ALLOCATE
wrapper realloc, CALL_REALLOCATE
wrapper free, CALL_FREE
wrapper cloison_current, CALL_CURRENT
wrapper dl_c18n_get_trusted_stack, CALL_GET_TRUSTED_STACK
wrapper dl_c18n_unwind_trusted_stack, CALL_UNWIND_TRUSTED_STACK
wrapper dl_c18n_is_trampoline, CALL_IS_TRAMPOLINE
wrapper dl_c18n_pop_trusted_stack, CALL_POP_TRUSTED_STACK
wrapper dl_c18n_get_trampoline_target, CALL_GET_TRAMPOLINE_TARGET

/* For setjmp and longjmp, which rely on these to keep every register but the first. */
.hidden get_trusted_stack, unwind_trusted_stack
.global get_trusted_stack, unwind_trusted_stack
.set get_trusted_stack, dl_c18n_get_trusted_stack
.set unwind_trusted_stack, dl_c18n_unwind_trusted_stack

/* The old handler is another's capability, so this returns 0 and not that. */
wrapper signal, CALL_SIGNAL

function malloc
    set A1, 1
    system_call CALL_ALLOCATE
    return
end malloc

function exit
    set A1, 1
    system_call CALL_EXIT
end exit

function _exit
    set A1, 0
    system_call CALL_EXIT
end _exit

/* Takes argc, argv, the environment, a function that it ignores, and main. */
function __libc_start1
    call_pointer A4
    tail_invoke exit
end __libc_start1
