/*
 * The code that all trampolines share. It runs at EL0 as C64, in Executive mode. Compartments run
 * Restricted, and hold only sentries to it: one to each record, and one to the landing.
 *
 * The Executive CSP, which Restricted code cannot name, is the top frame of the Trusted Stack. A
 * compartment's own stack pointer is RCSP_EL0.
 *
 * The timer may trap at any instruction. The loader then leaves the frame after the top one alone,
 * and relies on the two labels below to know whose the stack pointer is.
 */
#include "instructions.inc"
#include "formats/purecap/layout.h"

.macro move_saved operation, frame
    \operation c29, c30, csp, (\frame + FRAME_FP)
    .irp n, 19, 21, 23, 25, 27
    \operation \n, (\n + 1), csp, (\frame + FRAME_OTHERS + (\n - 19) * CAPABILITY_BYTES)
    .endr
.endm

/* Each of these and the register after it, from the zeros that every frame holds. */
.macro clear_pairs registers:vararg
    .irp n, \registers
    cldp \n, (\n + 1), csp, FRAME_LINKS
    .endr
.endm

.macro clear_vector_pairs registers:vararg
    move_vector_pairs 1, csp, FRAME_LINKS, 0, \registers
.endm

/* Restricted code can leave a capability in these, and in the thread pointer. */
.macro clear_special
    cmsr RDDC_EL0, czr
    cmsr CID_EL0, czr
.endm

    .section .trampolines, "ax"
    .global trampolines_call, trampolines_stack_saved, trampolines_load_stack
    .global trampolines_landing, trampolines_switch_end

/*
 * From a record, with the callee's entry in the Stack Lookup Table in c16 and the function in c17.
 * Every other register is the caller's, and not trusted.
 */
trampolines_call:
    cldr c10, csp, FRAME_CALLEE
    cmp x10, x16
    b.eq same_compartment
    adr x11, trampolines_landing + 1
    cmp x30, x11
    b.eq tail_call
    move_saved cstp, FRAME_BYTES /* Faults if the Trusted Stack is full. */
    cmrs c12, RCSP_EL0
    cstr c12, csp, (FRAME_BYTES + FRAME_SP)
    cstr c12, c10, 0
trampolines_stack_saved:

/*
 * CSP is the frame before the one being made, c10 the caller's entry and c11 the landing. If c16 has
 * no tag, the loader steps in and gives it one.
 */
trampolines_load_stack:
    cldp c12, c13, c16, 0
    cstp c16, c12, csp, (FRAME_BYTES + FRAME_CALLEE)
    cadd csp, csp, FRAME_BYTES
    cmsr RCSP_EL0, c12
    cmsr RCTPIDR_EL0, c13
    ldr w12, floating_is_on
    cbnz w12, call_with_floating
.Lcall:
    clear_pairs c10, c12, c14, c18, c20, c22, c24, c26, c28
    clear_special
    ands x16, xzr, xzr /* And the flags. */
    blrr c17

/* Whoever comes here returns from the top frame. No register is trusted; c0 and c1 are kept. */
trampolines_landing:
    ldr w12, floating_is_on
    cbnz w12, return_with_floating
.Lreturn:
    cldp c10, c11, csp, FRAME_CALLEE
    cstr c11, c10, 0
    move_saved cldp, 0
    cldr c12, csp, FRAME_SP
    cmsr RCSP_EL0, c12
    cadd csp, csp, -FRAME_BYTES
    cldr c12, csp, FRAME_CALLEE
    cldr c12, c12, ENTRY_THREAD_POINTER
    cmsr RCTPIDR_EL0, c12
    clear_pairs c2, c4, c6, c8, c10, c12, c14, c16
    clear_special
    ands x18, xzr, xzr
    retr c30

/* The caller would only return, so it gives its stack back now and the callee takes its frame. */
tail_call:
    cldr c12, csp, FRAME_CALLEE_TOP
    cstr c12, c10, 0
    cadd csp, csp, -FRAME_BYTES
    b trampolines_load_stack

/* CSP is the new frame. After a tail call that has its caller's already. v0 to v7 are arguments. */
call_with_floating:
    cmp x30, x11
    b.eq 1f
    move_saved_floating stp, sp, FRAME_FLOATING
1:  clear_vector_pairs 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30
    b .Lcall

/* v0 to v3 are results. */
return_with_floating:
    move_saved_floating ldp, sp, FRAME_FLOATING
    clear_vector_pairs 4, 6, 16, 18, 20, 22, 24, 26, 28, 30
    b .Lreturn
trampolines_switch_end:

/* No frame, and the same stack. */
same_compartment:
    mov x10, 0
    mov x16, 0
    brr c17

    .section .trampolines.data, "aw"
    .balign 4
    .global floating_is_on
floating_is_on:
    .4byte 0

/* What target_write_trampoline copies to the start of a record, before a branch to the above. */
    .section .rodata
    .balign 4
    .global trampoline_template
trampoline_template:
    cldr_literal c16, TRAMPOLINE_ENTRY
    cldr_literal c17, TRAMPOLINE_TARGET
