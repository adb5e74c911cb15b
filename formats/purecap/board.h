/*
 * The part of QEMU's `virt` boards that the machine has. Only macros, so that assembly for the
 * targets can include it.
 */
#ifndef FORMATS_PURECAP_BOARD_H
#define FORMATS_PURECAP_BOARD_H

#define BOARD_RAM_BYTES 0x8000000
/* QEMU puts its device tree in the first 2 MiB on Morello, and in the last 2 MiB on RISC-V. */
#define BOARD_DEVICE_TREE_BYTES 0x200000

#define RISCV_RAM 0x80000000
#define RISCV_IMAGE RISCV_RAM
#define RISCV_UART 0x10000000 /* NS16550: a byte stored here is sent. */
#define RISCV_EXIT 0x100000   /* Takes the word RISCV_EXIT_WITH_STATUS | status << 16. */
#define RISCV_EXIT_WITH_STATUS 0x3333
#define RISCV_EXIT_PASS 0x5555
#define RISCV_TIMER_DEADLINE 0x2004000
#define RISCV_TIMER_NOW 0x200bff8

#define MORELLO_RAM 0x40000000
#define MORELLO_IMAGE (MORELLO_RAM + BOARD_DEVICE_TREE_BYTES)
#define MORELLO_UART 0x9000000 /* PL011: a byte stored here is sent. */
#define MORELLO_GIC_DISTRIBUTOR 0x8000000
#define MORELLO_GIC_REDISTRIBUTOR 0x80a0000
#define MORELLO_TIMER_INTERRUPT 27 /* The virtual timer's. */
/* `hlt #0xf000` at EL1, with the call in x0 and in x1 the address of {reason, status}. */
#define MORELLO_SEMIHOSTING_EXIT 0x18
#define MORELLO_SEMIHOSTING_EXIT_REASON 0x20026

#endif
