/*
 * Morello for an assembler that lacks it. Operands are register numbers. The lowest bit of a code
 * address chooses the instruction set: in C64 addresses are capabilities and `adr` and `bl` make
 * them; in A64 DDC authorizes them. Code is Restricted unless PCC has the Executive permission, and
 * has its own CSP, DDC and thread pointer then.
 */

.arch_extension fp /* The loader is compiled without it. */

.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30
.set c\n, \n
.endr
.set csp, 31 /* Which of the two an instruction means is its own affair. */
.set czr, 31

.macro define_branch name, opcode
.macro \name n
    .inst \opcode | (\n) << 5
.endm
.endm

.macro define_unary name, opcode
.macro \name d, n
    .inst \opcode | (\n) << 5 | (\d)
.endm
.endm

.macro define_binary name, opcode
.macro \name d, n, m
    .inst \opcode | (\m) << 16 | (\n) << 5 | (\d)
.endm
.endm

.macro require condition, what
    .if (\condition) == 0
    .error "\what cannot be encoded"
    .endif
.endm

/* An offset in bytes, within 256 of the base. */
.macro define_unscaled name, opcode
.macro \name t, n, offset
    require ((\offset) >= -256 && (\offset) < 256), offset
    .inst \opcode | ((\offset) & 0x1ff) << 12 | (\n) << 5 | (\t)
.endm
.endm

.macro define_pair name, opcode
.macro \name t, u, n, offset
    require ((\offset) >= -1024 && (\offset) < 1024 && (\offset) % 16 == 0), offset
    .inst \opcode | ((\offset) / 16 & 0x7f) << 15 | (\u) << 10 | (\n) << 5 | (\t)
.endm
.endm

.macro define_single name, opcode, unscaled
.macro \name t, n, offset
    .if (\offset) < 0 || (\offset) % 16
    \unscaled \t, \n, \offset
    .else
    require ((\offset) < 0x10000), offset
    .inst \opcode | (\offset) / 16 << 10 | (\n) << 5 | (\t)
    .endif
.endm
.endm

define_branch cbr, 0xc2c21000
define_branch cblr, 0xc2c23000
define_branch cret, 0xc2c25000
/* These three may go from Executive to Restricted. */
define_branch brr, 0xc2c21003
define_branch blrr, 0xc2c23003
define_branch retr, 0xc2c25003

define_unary gcbase, 0xc2c01000
define_unary gclen, 0xc2c03000
define_unary gcvalue, 0xc2c05000
define_unary gctag, 0xc2c09000
define_unary ldct, 0xc2c4b000
define_unary gcperm, 0xc2c0d000
define_unary gctype, 0xc2c0f000
define_unary clrtag, 0xc2c19000
define_unary cpy, 0xc2c1d000
define_unary seal_rb, 0xc2c33000 /* Makes a sentry. */
define_unary rrmask, 0xc2c73000

define_binary scbnds, 0xc2c00000
define_binary scvalue, 0xc2c04000
define_binary seal, 0xc2c00800
define_binary clrperm, 0xc2c0a000
define_binary cadd_register, 0xc2a06000

define_unscaled cldur, 0xa2400000
define_unscaled cstur, 0xa2000000
define_single cldr, 0xc2400000, cldur
define_single cstr, 0xc2000000, cstur
define_pair cldp, 0x42c00000
define_pair cstp, 0x42800000

.macro cadd d, n, value
    require ((\value) > -4096 && (\value) < 4096), value
    .if (\value) < 0
    .inst 0x02800000 | (-(\value)) << 10 | (\n) << 5 | (\d)
    .else
    .inst 0x02000000 | (\value) << 10 | (\n) << 5 | (\d)
    .endif
.endm

/* From the instruction's own address rounded down to 16. */
.macro cldr_literal t, offset
    .inst 0x82000000 | (\offset) / 16 << 5 | (\t)
.endm

/* The halves of v8 to v15 that a callee must keep. `operation` is ldp or stp. */
.macro move_saved_floating operation, base, offset
    \operation d8, d9, [\base, \offset]
    \operation d10, d11, [\base, \offset + 16]
    \operation d12, d13, [\base, \offset + 32]
    \operation d14, d15, [\base, \offset + 48]
.endm

/* Each of these vector registers and the one after it, `stride` bytes apart. */
.macro move_vector_pairs load, base, offset, stride, registers:vararg
    .irp n, \registers
    .inst 0xad000000 | \load << 22 | ((\offset) + \n / 2 * \stride) / 16 << 15 | (\n + 1) << 10 | \base << 5 | \n
    .endr
.endm

#define SYSTEM_REGISTER(op1, crn, crm, op2) (1 << 14 | op1 << 11 | crn << 7 | crm << 3 | op2)
.set DDC, SYSTEM_REGISTER(3, 4, 1, 1)
.set DDC_EL0, SYSTEM_REGISTER(0, 4, 1, 1)
.set RDDC_EL0, SYSTEM_REGISTER(3, 4, 3, 1)
.set CSP_EL0, SYSTEM_REGISTER(0, 4, 1, 0)
.set RCSP_EL0, SYSTEM_REGISTER(7, 4, 1, 3)
.set CTPIDR_EL0, SYSTEM_REGISTER(3, 13, 0, 2)
.set RCTPIDR_EL0, SYSTEM_REGISTER(3, 13, 0, 4)
.set CID_EL0, SYSTEM_REGISTER(3, 13, 0, 7)
.set CELR_EL1, SYSTEM_REGISTER(0, 4, 0, 1)
.set CVBAR_EL1, SYSTEM_REGISTER(0, 12, 0, 0)

.macro cmrs t, register
    .inst 0xc2900000 | \register << 5 | (\t)
.endm

.macro cmsr register, t
    .inst 0xc2800000 | \register << 5 | (\t)
.endm
