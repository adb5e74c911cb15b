/* The macros of purecap/toolchain/purecap.inc on Morello, as C64. Registers are numbers. */
#include "instructions.inc"

#define ZERO 31 /* Only to be stored. */
#define LINK 30
#define SP 31
#define A0 0
#define A1 1
#define A2 2
#define A3 3
#define A4 4
#define A5 5
#define T0 10
#define T1 11
#define T2 12
#define T3 13
#define S0 19
#define S1 20
#define S2 21
#define S3 22
#define SCRATCH 16

/* c8 points at a large result, and c9 at variadic arguments. */
#define ARGUMENT_REGISTERS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9
#define SAVED_REGISTERS 29, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28
#define OTHER_REGISTERS 10, 11, 12, 13, 14, 15, 16, 17, 18

.macro alias name, instruction
.macro \name operands:vararg
    \instruction \operands
.endm
.endm

.macro alias_integer name, instruction
.macro \name rd, rs1, rs2
    \instruction x\rd, x\rs1, x\rs2
.endm
.endm

.macro alias_branch name, condition
.macro \name rs1, rs2, label
    cmp x\rs1, x\rs2
    b.\condition \label
.endm
.endm

alias copy, cpy
alias get_base, gcbase
alias get_length, gclen
alias get_tag, gctag
alias get_permissions, gcperm
alias seal_entry, seal_rb
alias advance, cadd
alias advance_by, cadd_register
alias set_address, scvalue
alias bound, scbnds
alias load, cldr
alias store, cstr
alias goto, b
alias call_local, bl
alias call_pointer, cblr
alias jump_pointer, cbr
alias_integer sum, add
alias_integer difference, sub
alias_integer product, mul
alias_integer quotient, udiv
alias_branch if_equal, eq
alias_branch if_unequal, ne
alias_branch if_below, lo
define_unscaled load_word, 0xf8400000
define_unscaled store_word, 0xf8000000
define_unscaled load_byte, 0x38400000
define_unscaled store_byte, 0x38000000

.macro set rd, value
    movz x\rd, (\value) & 0xffff
    .irp shift, 16, 32, 48
    .if (\value) >> \shift & 0xffff
    movk x\rd, (\value) >> \shift & 0xffff, lsl \shift
    .endif
    .endr
.endm

.macro plus rd, rs, value
    add x\rd, x\rs, \value
.endm

.macro remainder rd, rs1, rs2
    udiv x17, x\rs1, x\rs2
    msub x\rd, x17, x\rs2, x\rs1
.endm

.macro code_of rd, label
    adr x\rd, \label + 1
.endm

/* C64's adrp is A64's to an address 4 GiB lower, for a label that lies after the code. */
.macro load_slot rd, label
    adrp x\rd, \label - 0x100000000
    .reloc ., R_AARCH64_LDST128_ABS_LO12_NC, \label
    cldr \rd, \rd, 0
.endm

.macro if_zero rs, label
    cbz x\rs, \label
.endm

.macro if_nonzero rs, label
    cbnz x\rs, \label
.endm

.macro return
    cret c30
.endm

.macro system_call number
    mov x8, \number
    svc 0
.endm

.macro store_saved_floating base, offset
    move_saved_floating stp, x\base, \offset
.endm

.macro load_saved_floating base, offset
    move_saved_floating ldp, x\base, \offset
.endm

/* A relocation's fragment is its slot. */
.macro reserve_relocation
.endm
