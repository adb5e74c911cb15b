/* The functions that the loader does the work of. */
#include "purecap/libc/wrapper.inc"

wrapper write, CALL_WRITE
wrapper ualarm, CALL_ALARM
wrapper calloc, CALL_ALLOCATE
wrapper realloc, CALL_REALLOCATE
wrapper free, CALL_FREE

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
