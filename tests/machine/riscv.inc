/*
 * Self-checking CHERI-RISC-V tests. A check that fails prints its line number in hexadecimal.
 * s11 holds the root capability, s10 where a trap resumes, and s9, s8 and s7 what it left in
 * mcause, mtval and MEPCC. Checks use t4 to t6.
 */
#include "formats/purecap/board.h"

#define DATA (RISCV_RAM + 0x200000)

.macro three name, code
.macro \name d, a, b
    .insn r 0x5b, 0, \code, \d, \a, \b
.endm
.endm
.macro two name, code
.macro \name d, a
    .insn r 0x5b, 0, 0x7f, \d, \a, x\code
.endm
.endm
/* With a constant for the last operand. */
.macro with name, d, a, value
    li t6, \value
    \name \d, \a, t6
.endm
.macro lc d, place
    .insn i 0x0f, 2, \d, \place
.endm
.macro sc s, place
    .insn s 0x23, 4, \s, \place
.endm

three cspecialrw, 0x01; three csetbounds, 0x08; three csetboundsexact, 0x09; three cseal, 0x0b
three cunseal, 0x0c; three candperm, 0x0d; three csetflags, 0x0e; three csetaddr, 0x10
three cincoffset, 0x11; three ccsettype, 0x15; three csethigh, 0x16; three cbuildcap, 0x1d
three cseqx, 0x21; three cinvoke, 0x7e
two cgetperm, 0; two cgettype, 1; two cgetbase, 2; two cgetlen, 3; two cgettag, 4
two cgetsealed, 5; two cmove, 10; two cjalr, 12; two csealentry, 17; two cloadtags, 18
two cgethigh, 23

#define PCC x0
#define DDC x1
#define UTIDC x3
#define MTCC x28
#define MEPCC x31

#define GLOBAL 0x1
#define EXECUTE 0x2
#define LOAD 0x4
#define STORE 0x8
#define LOAD_CAPABILITY 0x10
#define STORE_CAPABILITY 0x20
#define STORE_LOCAL 0x40
#define SEAL 0x80
#define UNSEAL 0x200
#define SYSTEM 0x400

.macro equal line, register, value
    li t4, \line
    li t5, \value
    bne \register, t5, failed
.endm
#define EXPECT(register, value) equal __LINE__, register, value
#define EXPECT_OF(getter, register, value) getter t6, register; EXPECT(t6, value)
#define TRAPS(cause, ...) auipc s10, 0; addi s10, s10, 16; li s9, -1; __VA_ARGS__; EXPECT(s9, cause); li s10, 0
/* The culprit is a register's number, with 32 for PCC and 33 for DDC. */
#define VIOLATES(violation, culprit, ...) TRAPS(28, __VA_ARGS__); EXPECT(s8, (culprit << 5) + violation)

.macro object register, base, length, removed=0
    with csetaddr, \register, s11, \base
    with csetbounds, \register, \register, \length
    with candperm, \register, \register, ~(\removed)
.endm
/* A capability-mode capability for a label. */
.macro code register, label, removed=0
    lla t6, \label
    csetaddr \register, s11, t6
    with csetflags, \register, \register, 1
    with candperm, \register, \register, ~(\removed)
.endm

    .option norvc
    .globl compute
compute:
    cspecialrw s11, x0, DDC
    code t0, handler
    cspecialrw x0, t0, MTCC
    li s10, 0
    li t0, -1
    csrw pmpaddr0, t0
    csrwi pmpcfg0, 0x1f
    code t0, tests
    cjalr x0, t0

/* Resumes in machine mode and capability mode, with every permission. */
    .balign 4
handler:
    csrr s9, mcause
    csrr s8, mtval
    cspecialrw s7, x0, MEPCC
    beqz s10, failed
    csetaddr t6, s11, s10
    li t5, 1
    csetflags t6, t6, t5
    cjalr x0, t6

failed:
    li s0, 8
    li s1, 1
1:  srl t0, t4, s0
    andi t0, t0, 15
    li t1, 10
    blt t0, t1, 2f
    addi t0, t0, 'a' - '0' - 10
2:  addi t0, t0, '0'
    with csetaddr, t1, s11, RISCV_UART
    .insn r 0x5b, 0, 0x7c, x8, t1, t0
    addi s0, s0, -4
    bgez s0, 1b
    j finish
passed:
    li s1, 0
finish:
    mv a0, s1
    cspecialrw x0, s11, DDC
    lla t0, leave
    csetaddr t0, s11, t0
    cjalr x0, t0
