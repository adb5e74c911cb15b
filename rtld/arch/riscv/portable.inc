/* The macros of purecap/toolchain/purecap.inc on CHERI-RISC-V. Registers are numbers. */
#include "instructions.inc"

#define ZERO 0
#define LINK 1
#define SP 2
#define A0 10
#define A1 11
#define A2 12
#define A3 13
#define A4 14
#define A5 15
#define T0 5
#define T1 6
#define T2 7
#define T3 28
#define S0 18
#define S1 19
#define S2 20
#define S3 21
#define SCRATCH 31

/* t1 points at the arguments that are in memory. */
#define ARGUMENT_REGISTERS 10, 11, 12, 13, 14, 15, 16, 17, 6
#define SAVED_REGISTERS 8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27
#define OTHER_REGISTERS 3, 4, 5, 7, 28, 29, 30, 31

.macro alias_unary name, instruction
.macro \name rd, rs
    \instruction x\rd, x\rs
.endm
.endm

.macro alias_binary name, instruction
.macro \name rd, rs1, rs2
    \instruction x\rd, x\rs1, x\rs2
.endm
.endm

.macro alias_branch name, instruction
.macro \name rs1, rs2, label
    \instruction x\rs1, x\rs2, \label
.endm
.endm

.macro alias_access name, instruction
.macro \name register, base, offset
    \instruction x\register, (\offset)(x\base)
.endm
.endm

alias_unary copy, cmove
alias_unary get_base, cgetbase
alias_unary get_length, cgetlen
alias_unary get_tag, cgettag
alias_unary get_permissions, cgetperm
alias_unary seal_entry, csealentry
alias_binary sum, add
alias_binary difference, sub
alias_binary product, mul
alias_binary quotient, divu
alias_binary remainder, remu
alias_binary advance_by, cincoffset
alias_binary set_address, csetaddr
alias_binary bound, csetbounds
alias_branch if_equal, beq
alias_branch if_unequal, bne
alias_branch if_below, bltu
alias_access load_word, ld
alias_access store_word, sd
alias_access load_byte, lbu
alias_access store_byte, sb

.macro set rd, value
    li x\rd, \value
.endm

.macro plus rd, rs, value
    addi x\rd, x\rs, \value
.endm

.macro advance rd, rs, offset
    cincoffsetimm x\rd, x\rs, (\offset)
.endm

.macro load rd, base, offset
    clc x\rd, (\offset), x\base
.endm

.macro store rs, base, offset
    csc x\rs, (\offset), x\base
.endm

.macro code_of rd, label
.Lhere\@:
    auipc x\rd, %pcrel_hi(\label)
    cincoffsetimm x\rd, x\rd, %pcrel_lo(.Lhere\@)
.endm

.macro load_slot rd, label
.Lhere\@:
    auipc x\rd, %pcrel_hi(\label)
    clc x\rd, %pcrel_lo(.Lhere\@), x\rd
.endm

.macro goto label
    j \label
.endm

.macro if_zero rs, label
    beqz x\rs, \label
.endm

.macro if_nonzero rs, label
    bnez x\rs, \label
.endm

.macro call_local label
    jal \label
.endm

.macro call_pointer rs
    jalr x\rs
.endm

.macro jump_pointer rs
    jr x\rs
.endm

.macro return
    ret
.endm

.macro system_call number
    li t0, \number
    ecall
.endm

/* Floating point is never on. */
.macro store_saved_floating base, offset
.endm

.macro load_saved_floating base, offset
.endm

/* Room for the converter to write a struct cap_reloc. */
.macro reserve_relocation
    .pushsection __cap_relocs, "a"
    .balign 8
    .zero 40
    .popsection
.endm
