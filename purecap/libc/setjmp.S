/*
 * A jmp_buf is JMP_BUF_BYTES, aligned to 16. Whoever is given one can read the stack and the saved
 * registers of the compartment that filled it.
 */
#include "purecap/calls.h"
#include "purecap/libc/setjmp.h"
#include "purecap/toolchain/purecap.inc"

.macro move_context operation, buffer
    .set .Lsaved, JMP_BUF_REGISTERS
    .irp register, LINK, SAVED_REGISTERS
    \operation \register, \buffer, .Lsaved
    .set .Lsaved, .Lsaved + 16
    .endr
.endm

/* Touching them would turn floating point on, and make every crossing longer. */
.macro move_floating_if_used operation, buffer
    system_call CALL_USES_FLOATING
    if_zero A0, .Lunused\@
    \operation \buffer, JMP_BUF_FLOATING
.Lunused\@:
.endm

/* The built-in policy runs this in its caller's compartment, on its stack. */
function setjmp
    copy A1, SP
    store A1, A0, JMP_BUF_SP
    move_context store, A0
    copy A1, A0
    copy A0, LINK
    call_local get_trusted_stack
    store A0, A1, JMP_BUF_HANDLE
    move_floating_if_used store_saved_floating, A1
    load LINK, A1, JMP_BUF_REGISTERS
    set A0, 0
    return
end setjmp

/* This is entered by a crossing, which it drops with the others. */
function longjmp
    copy A2, A0
    copy A3, A1
    load A4, A2, JMP_BUF_SP
    copy A0, A4
    load A1, A2, JMP_BUF_HANDLE
    call_local unwind_trusted_stack
    /* The compartment of the setjmp is running now, though still on libc's stack. */
    copy SP, A4
    move_context load, A2
    move_floating_if_used load_saved_floating, A2
    copy A0, A3
    if_nonzero A0, 1f
    set A0, 1
1:  return
end longjmp

.global _setjmp, _longjmp
.set _setjmp, setjmp
.set _longjmp, longjmp
