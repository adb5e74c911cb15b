#include "tests/cheri/support.inc"

.macro answer name, value
function \name
    set A0, \value
    return
end \name
.endm

#if IS_OLD
answer which, 1
#elif IS_NEW
answer old_which, 1
answer new_which, 2
    .symver old_which, which@V1
    .symver new_which, which@@V2
#else
function main
    tail_invoke which
end main
#endif
