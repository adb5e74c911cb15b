#include "tests/support/assembly.h"

#if IN_ONE
FUNCTION(one_forward)
    jmp     two_sum@PLT
END(one_forward)

FUNCTION(one_forward_to_target)
    mov     target@GOTPCREL(%rip), %r11
    jmp     *(%r11)
END(one_forward_to_target)

FUNCTION(one_format)
    jmp     snprintf@PLT
END(one_format)
#endif
