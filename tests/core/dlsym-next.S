#include "tests/support/assembly.h"

#if IN_ONE
FUNCTION(one_tail_dlsym)
    jmp dlsym@PLT
END(one_tail_dlsym)
#endif
