/*
 * The code that all trampolines share. It runs in user mode and capability mode, under a PCC that
 * can read the trampolines' records and write UTIDC. Compartments hold only sentries to it: one to
 * each record, and one to the landing.
 *
 * UTIDC holds the top frame of the Trusted Stack, sealed. Anyone can read it, so the registers that
 * are left holding such a value tell nothing; only a record has the authority to unseal it.
 *
 * The timer may trap at any instruction. The loader then leaves the frame after the top one alone,
 * and relies on the two labels below to know whose the stack pointer is.
 */
#include "instructions.inc"
#include "formats/purecap/layout.h"

#define TRAMPOLINE_LANDING 8 /* After the two instructions. */

.macro move_saved operation, frame, base
    .set .Lsaved, FRAME_OTHERS
    .irp register, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
    \operation \register, (\frame + .Lsaved), \base
    .set .Lsaved, .Lsaved + CAPABILITY_BYTES
    .endr
    \operation ra, (\frame + FRAME_PC), \base
    \operation sp, (\frame + FRAME_SP), \base
    \operation s0, (\frame + FRAME_FP), \base
.endm

    .section .trampolines, "ax"
    .global trampolines_call, trampolines_stack_saved, trampolines_load_stack
    .global trampolines_landing, trampolines_switch_end

/*
 * From a record, which t0 points at. Every other register is the caller's, and not trusted.
 * t1 is kept with the argument registers: it points at the arguments that are in memory.
 */
trampolines_call:
    clc gp, TRAMPOLINE_UNSEALER, t0
    cspecialr t6, UTIDC
    cunseal gp, t6, gp
    clc t2, FRAME_CALLEE, gp
    clc t3, TRAMPOLINE_ENTRY, t0
    clc t4, TRAMPOLINE_TARGET, t0
    beq t2, t3, same_compartment
    ld t5, TRAMPOLINE_LANDING(t0)
    beq ra, t5, tail_call
    move_saved csc, FRAME_BYTES, gp /* Faults if the Trusted Stack is full. */
    csc sp, 0, t2
trampolines_stack_saved:

/*
 * gp is the frame before the one being made, t2 and t3 the caller's and the callee's entries in the
 * Stack Lookup Table, and t4 the function. If t3 has no tag, the loader steps in and gives it one.
 */
trampolines_load_stack:
    clc sp, 0, t3
    csc t3, (FRAME_BYTES + FRAME_CALLEE), gp
    csc sp, (FRAME_BYTES + FRAME_CALLEE_TOP), gp
    clc tp, ENTRY_THREAD_POINTER, t3
    clc t0, FRAME_LINKS, gp
    cspecialrw gp, UTIDC, t0
    clear s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, t2, t3
    cspecialw DDC, t2
    jalr t4

/* Whoever comes here returns from the top frame. No register is trusted; a0 and a1 are kept. */
trampolines_landing:
    auipc s0, %pcrel_hi(trampolines + TRAMPOLINE_UNSEALER)
    clc s0, %pcrel_lo(trampolines_landing), s0
    cspecialr t0, UTIDC
    cunseal s0, t0, s0
    clc s1, FRAME_CALLEE, s0
    clc s2, FRAME_CALLEE_TOP, s0
    csc s2, 0, s1
    clc tp, (FRAME_CALLEE - FRAME_BYTES), s0
    clc tp, ENTRY_THREAD_POINTER, tp
    clc t2, (FRAME_LINKS + CAPABILITY_BYTES), s0
    move_saved clc, 0, s0
    cspecialrw gp, UTIDC, t2
    clear a2, a3, a4, a5, a6, a7, t1, t3, t4, t5, t6
    cspecialw DDC, t1
    ret

/* The caller would only return, so it gives its stack back now and the callee takes its frame. */
tail_call:
    clc sp, FRAME_CALLEE_TOP, gp
    csc sp, 0, t2
    cincoffsetimm gp, gp, -FRAME_BYTES
    j trampolines_load_stack
trampolines_switch_end:

/* No frame, and the same stack. */
same_compartment:
    clear t0, gp, t2, t3
    jr t4
