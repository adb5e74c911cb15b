/* Start-up, and the ways between the loader, at EL1, and the program, at EL0. All of it is A64. */
#include "instructions.inc"
#include "formats/purecap/board.h"
#include "formats/purecap/layout.h"

#define CPACR_CAPABILITIES (3 << 18)
#define CCTLR_EL0 s3_3_c1_c2_2
#define CCTLR_SEAL_LINKS (1 << 7)
#define VECTOR_BYTES 0x80
#define ICC_PMR_EL1 s3_0_c4_c6_0
#define ICC_SRE_EL1 s3_0_c12_c12_5
#define ICC_IGRPEN1_EL1 s3_0_c12_c12_7

.macro move_loader_registers operation
    adrp x9, loader_registers
    add x9, x9, :lo12:loader_registers
    \operation x19, x20, [x9]
    \operation x21, x22, [x9, 16]
    \operation x23, x24, [x9, 32]
    \operation x25, x26, [x9, 48]
    \operation x27, x28, [x9, 64]
    \operation x29, x30, [x9, 80]
    \operation x10, x11, [x9, 96] /* The first is the stack pointer. */
.endm

.macro set_stack symbol
    adrp x9, \symbol
    add sp, x9, :lo12:\symbol
.endm

/* c0 to c29, with the stack pointer at `registers`. */
.macro move_registers operation
    .irp n, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28
    \operation \n, (\n + 1), csp, (\n * CAPABILITY_BYTES)
    .endr
.endm

.macro load_special register, offset
    cldr c0, csp, \offset
    cmsr \register, c0
.endm

.macro store_special register, offset
    cmrs c0, \register
    cstr c0, csp, \offset
.endm

.macro move_specials operation
    \operation RCSP_EL0, (31 * CAPABILITY_BYTES)
    \operation CELR_EL1, REGISTERS_PC
    \operation CSP_EL0, REGISTERS_FRAME
    \operation RDDC_EL0, REGISTERS_SPECIAL
    \operation RCTPIDR_EL0, (REGISTERS_SPECIAL + CAPABILITY_BYTES)
    \operation CID_EL0, (REGISTERS_SPECIAL + 2 * CAPABILITY_BYTES)
.endm

    .section .text.start, "ax"
    .global _start
/* Executive; PCC and DDC hold the root, and interrupts are masked. */
_start:
    msr spsel, 1
    set_stack loader_stack_top
    mov x0, CPACR_CAPABILITIES
    msr cpacr_el1, x0
    isb
    cmrs c0, DDC
    adr x1, vectors
    scvalue c0, c0, c1
    cmsr CVBAR_EL1, c0
    cmsr DDC_EL0, czr
    mov x0, CCTLR_SEAL_LINKS
    msr CCTLR_EL0, x0
    mov x0, 1
    msr ICC_SRE_EL1, x0
    isb
    msr ICC_IGRPEN1_EL1, x0
    mov x0, 0xff
    msr ICC_PMR_EL1, x0
    bl morello_route_timer
    b loader_main

    .text
    .global morello_enter, target_set_timer, target_stop_timer, target_publish_code, target_exit
morello_enter:
    mov x10, sp
    move_loader_registers stp
    set_stack registers
    ldr x0, [sp, REGISTERS_STATUS]
    msr spsr_el1, x0
    move_specials load_special
    move_registers cldp
    cldr c30, csp, (30 * CAPABILITY_BYTES)
    eret

/* Every register is the program's, but for the stack pointer, which is at `registers`. */
.macro trap_vector is_interrupt
    .balign VECTOR_BYTES
    cstr c30, csp, (30 * CAPABILITY_BYTES)
    mov x30, \is_interrupt
    b trap
.endm

    .balign 16 * VECTOR_BYTES
vectors:
    .rept 8 /* From EL1. */
    .balign VECTOR_BYTES
    b crash
    .endr
    trap_vector 0
    trap_vector 1
    .rept 6
    .balign VECTOR_BYTES
    b crash
    .endr

/* Makes morello_enter return x30. */
trap:
    move_registers cstp
    move_specials store_special
    mrs x0, spsr_el1
    str x0, [sp, REGISTERS_STATUS]
    mrs x0, esr_el1
    str x0, [sp, REGISTERS_CAUSE]
    mrs x0, far_el1
    str x0, [sp, REGISTERS_DETAIL]
    mov x0, x30
    move_loader_registers ldp
    mov sp, x10
    ret

crash:
    set_stack loader_stack_top
    mrs x0, elr_el1
    mrs x1, esr_el1
    b loader_crashed

target_set_timer:
    mrs x1, cntfrq_el0
    mul x0, x0, x1
    ldr x1, =1000000
    udiv x0, x0, x1
    mrs x1, cntvct_el0
    add x0, x0, x1
    msr cntv_cval_el0, x0
    mov x0, 1
    msr cntv_ctl_el0, x0
    isb
    ret

target_stop_timer:
    msr cntv_ctl_el0, xzr
    isb
    ret

target_publish_code:
    dsb sy
    ic iallu
    dsb sy
    isb
    ret

target_exit:
    mov w1, w0
    ldr x0, =MORELLO_SEMIHOSTING_EXIT_REASON
    stp x0, x1, [sp, -16]!
    mov x1, sp
    mov x0, MORELLO_SEMIHOSTING_EXIT
    hlt 0xf000

    .bss
    .balign 16
loader_registers:
    .zero 14 * 8
