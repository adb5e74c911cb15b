#include "tests/support/assembly.h"

#if IN_ONE
FUNCTION(one_start)
    jmp     two_secret@PLT
END(one_start)

#ifdef CONSTRUCTOR
    .section .init_array, "aw"
    .balign 8
    .quad   one_start
#endif
#elif IN_PLUGIN
FUNCTION(plugin_start)
    jmp     two_secret@PLT
END(plugin_start)

    .section .init_array, "aw"
    .balign 8
    .quad   plugin_start
#endif
