#include "purecap/calls.h"
#include "purecap/toolchain/purecap.inc"

/* A function that only asks the loader. */
.macro wrapper name, number
function \name
    system_call \number
    return
end \name
.endm
