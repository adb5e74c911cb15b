/*
 * Every dissector is handed the jmp_buf by which it leaves a packet that is cut short, and with it
 * the stack and registers of the library's common code. This keeps the real one in that code's
 * compartment. A dissector's longjmp crosses to it, with a handle that reaches nothing.
 */
#include "sealed_jump.h"

#include <cloison.h>
#include <string.h>

_Noreturn void __real_longjmp(jmp_buf buffer, int value);

jmp_buf *sealed_jump_prepare(jmp_buf shown)
{
    static jmp_buf hidden;
    void *handle = cloison_seal(&hidden);
    memcpy(shown, &handle, sizeof handle);
    return &hidden;
}

_Noreturn void __wrap_longjmp(jmp_buf shown, int value)
{
    void *handle;
    memcpy(&handle, shown, sizeof handle);
    __real_longjmp(cloison_unseal(handle), value);
}

/* What _FORTIFY_SOURCE turns longjmp into. */
_Noreturn void __wrap___longjmp_chk(jmp_buf shown, int value)
    __attribute__((alias("__wrap_longjmp")));
