/*
 * Every dissector is handed the jmp_buf by which it leaves a packet that is cut short, and with it
 * the stack and registers of the library's common code. This keeps the real one in that code's
 * compartment. All that a dissector holds in its place is the sealed entry of the longjmp below.
 */
#include "examples/tcpdump/sealed_jump.h"

_Noreturn void __real_longjmp(jmp_buf buffer, int value);

static jmp_buf hidden;

jmp_buf *sealed_jump_prepare(jmp_buf shown)
{
    (void)shown;
    return &hidden;
}

_Noreturn void __wrap_longjmp(jmp_buf shown, int value)
{
    (void)shown;
    __real_longjmp(hidden, value);
}
