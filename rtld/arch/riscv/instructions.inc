/*
 * CHERI-RISC-V (ISAv9) for an assembler that lacks it. Capability registers are written by their
 * integer names. A flag of PCC chooses the mode: in capability mode `auipc`, `jal` and `jalr` make
 * and take capabilities and addresses are capabilities; in integer mode DDC authorizes them.
 */

.macro define_binary name, funct7
.macro \name rd, rs1, rs2
    .insn r 0x5b, 0, \funct7, \rd, \rs1, \rs2
.endm
.endm

.macro define_unary name, selector
.macro \name rd, rs1
    .insn r 0x5b, 0, 0x7f, \rd, \rs1, x\selector
.endm
.endm

define_binary csetbounds, 0x08
define_binary cseal, 0x0b
define_binary cunseal, 0x0c
define_binary candperm, 0x0d
define_binary csetflags, 0x0e
define_binary csetaddr, 0x10
define_binary cincoffset, 0x11
define_binary ccsettype, 0x15 /* PICASSO's. */

define_unary cgetperm, 0
define_unary cgettype, 1
define_unary cgetbase, 2
define_unary cgetlen, 3
define_unary cgettag, 4
define_unary cloadtags, 18
define_unary cram, 9
define_unary cmove, 10
define_unary ccleartag, 11
define_unary cjalr, 12 /* In either mode. */
define_unary csealentry, 17

.macro cincoffsetimm rd, rs1, offset
    .insn i 0x5b, 1, \rd, \rs1, \offset
.endm

.macro clc rd, offset, base
    .insn i 0x0f, 2, \rd, \offset(\base)
.endm

.macro csc rs, offset, base
    .insn s 0x23, 4, \rs, \offset(\base)
.endm

/* Only PCC, DDC and MTDC are read whole in integer mode. */
#define PCC x0
#define DDC x1
#define UTIDC x3
#define MTCC x28
#define MTDC x29
#define MSCRATCHC x30
#define MEPCC x31

/* A source of `zero` writes nothing. */
.macro cspecialrw rd, special, rs
    .insn r 0x5b, 0, 0x01, \rd, \rs, \special
.endm

.macro cspecialr rd, special
    cspecialrw \rd, \special, zero
.endm

.macro cspecialw special, rs
    cspecialrw zero, \special, \rs
.endm

.macro clear registers:vararg
    .irp register, \registers
    li \register, 0
    .endr
.endm
