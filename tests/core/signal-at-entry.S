#include "tests/support/assembly.h"

#if IN_ONE
FUNCTION(one_load)
    mov     (%rdi), %eax
    inc     %eax
    ret
END(one_load)
    .balign 16
#endif
