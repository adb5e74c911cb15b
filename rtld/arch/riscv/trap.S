/* Start-up, and the ways between the loader, in machine mode, and the program, in user mode. */
#include "instructions.inc"
#include "formats/purecap/layout.h"

#define CSR_COLOR_TABLE 0x012
#define CSR_COLOR_THRESHOLD 0x013
#define PMP_ALL_OF_MEMORY 0x1f
#define MSTATUS_MPP_SHIFT 11
#define MIE_TIMER 0x80

#define LOADER_REGISTERS ra, sp, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11

/* A capability to the loader's `label`, for capability mode if `mode` is 1. */
.macro loader_code rd, label, mode
    lla t1, \label
    cspecialr \rd, PCC
    csetaddr \rd, \rd, t1
    li t1, \mode
    csetflags \rd, \rd, t1
.endm

.macro move_loader_registers operation
    lla t0, loader_registers
    .set .Loffset, 0
    .irp register, LOADER_REGISTERS
    \operation \register, .Loffset(t0)
    .set .Loffset, .Loffset + 8
    .endr
.endm

/* Every general register but t6, which points at them. */
.macro move_registers operation
    .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30
    \operation x\n, (\n * CAPABILITY_BYTES), t6
    .endr
.endm

    .section .text.start, "ax"
    .global _start
/* Integer mode; PCC and DDC hold the root. */
_start:
    lla sp, loader_stack_top
    li t0, -1
    csrw pmpaddr0, t0
    li t0, PMP_ALL_OF_MEMORY
    csrw pmpcfg0, t0
    csrw mstatus, zero /* No interrupt in machine mode, and no floating point at all. */
    loader_code t0, trap, 1
    cspecialw MTCC, t0
    cspecialr t0, DDC
    cspecialw MTDC, t0
    lla t1, registers
    csetaddr t0, t0, t1
    cspecialw MSCRATCHC, t0
    j loader_main

    .text
    .global riscv_enter, target_start_colors, target_publish_code
riscv_enter:
    move_loader_registers sd
    li t0, MIE_TIMER
    csrs mie, t0
    beqz a0, 1f
    csrc mie, t0
1:  loader_code t0, resume, 1
    cjalr zero, t0

/* Capability mode, from here to the jump to `trapped`. */
resume:
    cspecialr t6, MSCRATCHC
    clc t0, REGISTERS_PC, t6
    cspecialw MEPCC, t0
    clc t0, REGISTERS_FRAME, t6
    cspecialw UTIDC, t0
    clc t0, REGISTERS_SPECIAL, t6
    cspecialw DDC, t0
    move_registers clc
    clc t6, (31 * CAPABILITY_BYTES), t6
    mret

/* Every register is the program's. MSCRATCHC points at `registers`, and MTDC holds the root. */
    .balign 4
trap:
    cspecialrw t6, MSCRATCHC, t6
    move_registers csc
    cspecialrw t0, MSCRATCHC, t6
    csc t0, (31 * CAPABILITY_BYTES), t6
    cspecialr t0, MEPCC
    csc t0, REGISTERS_PC, t6
    cspecialr t0, UTIDC
    csc t0, REGISTERS_FRAME, t6
    cspecialr t0, MTDC
    cspecialrw t0, DDC, t0
    csc t0, REGISTERS_SPECIAL, t6
    csrr a1, mcause
    sd a1, REGISTERS_CAUSE(t6)
    csrr t0, mtval
    sd t0, REGISTERS_DETAIL(t6)
    ld a0, REGISTERS_PC(t6)
    loader_code t0, trapped, 0
    cjalr zero, t0

/* Integer mode, with the root in DDC again. */
trapped:
    csrr t0, mstatus
    srli t0, t0, MSTATUS_MPP_SHIFT
    andi t0, t0, 3
    bnez t0, 1f
    move_loader_registers ld
    ret
1:  lla sp, loader_stack_top
    j loader_crashed

target_start_colors:
    csrw CSR_COLOR_TABLE, a0
    csrw CSR_COLOR_THRESHOLD, a1
    ret

target_publish_code:
    fence.i
    ret

    .bss
    .balign 8
loader_registers:
    .zero 14 * 8
