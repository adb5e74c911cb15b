/*
 * Self-checking Morello tests, in C64 at EL1. A check that fails prints its line number in
 * hexadecimal. c28 holds the root capability, x27 where an exception resumes, and x26, x25 and c24
 * what it left in ESR, FAR and CELR. Checks use x20 to x22. Registers are given by number.
 */
#include "formats/purecap/board.h"

#define DATA (MORELLO_RAM + 0x600000)

.macro three name, code
.macro \name d, n, m
    .inst 0xc2c00000 | (\m << 16) | (\code << 10) | (\n << 5) | \d
.endm
.endm
.macro two name, bits
.macro \name d, n
    .inst \bits | (\n << 5) | \d
.endm
.endm
.macro one name, bits
.macro \name n
    .inst \bits | (\n << 5)
.endm
.endm
three scbnds, 0x00; three scbndse, 0x08; three scvalue, 0x10; three clrperm, 0x28
three build, 0x01; three seal, 0x02; three unseal, 0x12; three blrs_pair, 0x29
two gcbase, 0xc2c01000; two gclen, 0xc2c03000; two gctag, 0xc2c09000; two gcperm, 0xc2c0d000
two gctype, 0xc2c0f000; two clrtag, 0xc2c19000; two cpy, 0xc2c1d000; two cvtp, 0xc2c5b000
two sentry, 0xc2c33000; two ldr_c, 0xc2400000; two str_c, 0xc2000000; two ldct, 0xc2c4b000
one br_c, 0xc2c21000; one blr_c, 0xc2c23000; one blrr, 0xc2c23003
.macro stp_c_pre t, t2, n
    .inst 0x62bf0000 | (\t2 << 10) | (\n << 5) | \t /* [cn, #-32]! */
.endm
.macro msr_c register, t
    .inst 0xc2880000 | \register | \t
.endm
.macro mrs_c t, register
    .inst 0xc2980000 | \register | \t
.endm

#define CVBAR 0x0c000
#define CELR 0x04020
#define DDC 0x34120
#define RDDC 0x34320
#define RCSP 0x74160
#define CCTLR_EL1 S3_0_C1_C2_2

#define GLOBAL 0x1
#define EXECUTIVE 0x2
#define MUTABLE_LOAD 0x40
#define SYSTEM 0x200
#define UNSEAL 0x400
#define STORE_LOCAL 0x1000
#define STORE_CAPABILITY 0x2000
#define LOAD_CAPABILITY 0x4000
#define EXECUTE 0x8000
#define STORE 0x10000
#define LOAD 0x20000

/* Whole syndromes. */
#define UNDEFINED 0x02000000
#define READ 0x96000000
#define WRITE 0x96000040
#define FETCH 0x86000000
#define ALIGNMENT 0x21
#define TAG 0x28
#define SEALED 0x29
#define BOUNDS 0x2a
#define PERMISSION 0x2b

.macro li register, value
    movz x\register, #(\value) & 0xffff
    movk x\register, #((\value) >> 16) & 0xffff, lsl 16
.endm
.macro with name, d, n, value
    li 22, \value
    \name \d, \n, 22
.endm
.macro equal line, register, value
    mov x20, #\line
    li 21, \value
    cmp x\register, x21
    b.ne failed
.endm
.macro same line, n, m
    mov x20, #\line
    .inst 0xc2c0a401 | (\m << 16) | (\n << 5) /* chkeq */
    b.ne failed
.endm
#define EXPECT(register, value) equal __LINE__, register, value
#define EXPECT_OF(getter, register, value) getter 22, register; EXPECT(22, value)
#define EXPECT_SAME(n, m) same __LINE__, n, m
#define TRAPS(syndrome, ...) mov x26, #0; adr x27, . + 8; __VA_ARGS__; EXPECT(26, syndrome); mov x27, #0

.macro object register, base, length, removed=0
    with scvalue, \register, 28, \base
    with scbnds, \register, \register, \length
    with clrperm, \register, \register, \removed
.endm
/* A C64 capability for a label. */
.macro code register, label, removed=0
    adr x\register, \label + 1
    with clrperm, \register, \register, \removed
.endm

.macro return_to_el0 label
    mov x3, #0x3c0
    msr spsr_el1, x3
    adr x3, \label
    msr_c CELR, 3
.endm

    .globl compute
compute:
    mov x0, #3 << 18
    msr cpacr_el1, x0
    mov x0, #0xa0 /* Handlers are C64, and links are sealed. */
    msr CCTLR_EL1, x0
    isb
    mov x27, #0
    cvtp 28, 27
    .inst 0xc2c273e0 /* bx #4 */
    adr x0, vectors
    msr_c CVBAR, 0

    /* Accesses stay within bounds, and a refused one changes nothing. */
    object 0, DATA, 32
    mov x2, #77
    str x2, [x0, #24]
    TRAPS(WRITE + BOUNDS, stp x1, x1, [x0, #24]!)
    EXPECT(25, DATA + 24)
    EXPECT(0, DATA)
    TRAPS(READ + BOUNDS, ldrb w2, [x0, #-1])
    EXPECT(2, 77)
    ldr x3, [x0, #24]
    EXPECT(3, 77)
    mov x1, x0
    TRAPS(READ + TAG, ldr x3, [x1])
    object 1, DATA, 32, LOAD
    TRAPS(READ + PERMISSION, ldr x3, [x1])
    object 1, DATA, 32, STORE
    TRAPS(WRITE + PERMISSION, str x3, [x1])
    with scvalue, 1, 0, DATA + 8
    TRAPS(READ + ALIGNMENT, ldr_c 3, 1)

    /* Bounds are compressed, and only shrink. */
    object 1, DATA + 1, 0x12345
    EXPECT_OF(gcbase, 1, DATA)
    EXPECT_OF(gclen, 1, 0x12360)
    with scbndse, 3, 1, 0x12345
    EXPECT_OF(gctag, 3, 0)
    with scbnds, 3, 0, 33
    EXPECT_OF(gctag, 3, 0)
    with scvalue, 3, 0, DATA + 0x100000
    EXPECT_OF(gctag, 3, 0)

    /* Tags travel through memory only whole, and with permission. */
    with scvalue, 1, 0, DATA + 32
    stp_c_pre 0, 28, 1
    EXPECT_SAME(1, 0)
    ldr_c 3, 0
    EXPECT_SAME(3, 0)
    object 4, DATA, 64
    EXPECT_OF(ldct, 4, 3)
    object 1, DATA, 32, LOAD_CAPABILITY | STORE_CAPABILITY
    ldr_c 3, 1
    EXPECT_OF(gctag, 3, 0)
    TRAPS(WRITE + PERMISSION, str_c 0, 1)
    object 1, DATA, 32, STORE_LOCAL | GLOBAL | MUTABLE_LOAD
    TRAPS(WRITE + PERMISSION, str_c 1, 1)
    ldr_c 3, 1
    EXPECT_OF(gcperm, 3, 0x3ffff - STORE - STORE_CAPABILITY - STORE_LOCAL - MUTABLE_LOAD)
    strb wzr, [x0, #15]
    EXPECT_OF(ldct, 4, 2)
    clrtag 3, 0
    build 3, 3, 4
    EXPECT_SAME(3, 0)
    clrtag 3, 4
    build 3, 3, 0
    EXPECT_OF(gctag, 3, 0)

    /* A sealed capability is inert, and only its key opens it. */
    object 2, 9, 1
    object 0, DATA, 32, EXECUTE
    seal 1, 0, 2
    TRAPS(READ + SEALED, ldr x3, [x1])
    with scvalue, 3, 1, DATA
    EXPECT_OF(gctag, 3, 0)
    unseal 3, 1, 2
    EXPECT_SAME(3, 0)
    object 4, 8, 2
    unseal 3, 1, 4
    EXPECT_OF(gctag, 3, 0)
    with clrperm, 4, 2, UNSEAL
    unseal 3, 1, 4
    EXPECT_OF(gctag, 3, 0)
    code 3, 1f
    seal 3, 3, 2
    TRAPS(FETCH + TAG, br_c 3)
    TRAPS(FETCH + TAG, blrs_pair 0, 3, 0)
    blrs_pair 0, 3, 1
1:  EXPECT_SAME(29, 0)
    EXPECT_OF(gctype, 30, 1)

    /* Code needs its permission, and cannot run out of its bounds. */
    code 3, 1f, EXECUTE
    TRAPS(FETCH + PERMISSION, br_c 3)
    adr x3, 1f
    with scbnds, 3, 3, 4
    TRAPS(FETCH + BOUNDS, br_c 3)
    sub x4, x24, x3
    EXPECT(4, 4)
    b 2f
1:  nop
    b failed
2:
    /* Restricted code is entered only on purpose, by a sentry, and has its own stack and DDC. */
    msr_c RCSP, 0
    msr_c RDDC, 31
    code 3, restricted, EXECUTIVE
    TRAPS(FETCH + TAG, blrr 3)
    sentry 3, 3
    TRAPS(FETCH + TAG, blr_c 3)
    blrr 3
    EXPECT_SAME(4, 0)
    EXPECT_SAME(5, 31)
    cpy 4, 31
    EXPECT(4, MORELLO_RAM + 0x400000)
    code 3, reads_bank, EXECUTIVE
    sentry 3, 3
    TRAPS(UNDEFINED, blrr 3)
    code 3, switches_mode, EXECUTIVE
    sentry 3, 3
    TRAPS(UNDEFINED, blrr 3)

    /* System registers need the permission, and EL1. So do exiting and making tags. */
    code 3, reads_vectors, SYSTEM
    TRAPS(0xaa303081, br_c 3)
    .irp label, reads_vectors, leave_from_el0, sets_tag, stores_tags, returns
    return_to_el0 \label
    TRAPS(UNDEFINED, eret)
    .endr
    return_to_el0 calls_system
    TRAPS(0x56000007, eret)
    sub x4, x24, x3
    EXPECT(4, 4)

    /* Vector registers are off until CPACR says otherwise, and carry no tags. */
    object 0, DATA, 32
    str_c 0, 0
    TRAPS(0x1fe00000, ldr q0, [x0])
    mov x1, #15 << 18
    msr cpacr_el1, x1
    isb
    TRAPS(READ + BOUNDS, ldp q0, q1, [x0, #16])
    ldr q0, [x0]
    str q0, [x0]
    ldr_c 1, 0
    clrtag 0, 0
    EXPECT_SAME(1, 0)

    /* A64 goes through DDC. */
    object 0, DATA, 32
    msr_c DDC, 0
    adr x3, uses_ddc
    TRAPS(READ + BOUNDS, br_c 3)
    EXPECT(25, DATA + 32)
    msr_c DDC, 28

    /* The timer interrupts, but only when it is let in. */
    with scvalue, 0, 28, MORELLO_GIC_DISTRIBUTOR
    mov w1, #0x12
    str w1, [x0]
    with scvalue, 0, 28, MORELLO_GIC_REDISTRIBUTOR
    str wzr, [x0, #0x14]
    with scvalue, 0, 28, MORELLO_GIC_REDISTRIBUTOR + 0x10000
    mov w1, #1 << MORELLO_TIMER_INTERRUPT
    str w1, [x0, #0x80]
    str w1, [x0, #0x100]
    mov x1, #0xff
    msr icc_pmr_el1, x1
    msr cntv_tval_el0, x1
    mov x1, #1
    msr icc_igrpen1_el1, x1
    msr cntv_ctl_el0, x1
    wfi
    adr x27, 1f
    msr daifclr, #2
    b .
1:  mrs x1, icc_iar1_el1
    EXPECT(1, MORELLO_TIMER_INTERRUPT)

    mov x0, #0
finish:
    msr_c DDC, 28
    .inst 0xc2c273e0 /* bx #4 */
    b leave

restricted:
    cpy 4, 31
    mrs_c 5, DDC
    br_c 30
reads_bank:
    mrs_c 4, RCSP
    b failed
switches_mode:
    blrr 30
reads_vectors:
    mrs_c 4, CVBAR
    b failed
leave_from_el0:
    mov x0, #MORELLO_SEMIHOSTING_EXIT
    li 1, DATA
    hlt #0xf000
sets_tag:
    .inst 0xc2c08000 /* sctag c0, c0, x0 */
    svc #0
stores_tags:
    .inst 0xc2c49020 /* stct x0, [x1] */
    svc #0
returns:
    eret
calls_system:
    svc #7
uses_ddc:
    li 4, DATA
    ldr x5, [x4, #24]
    ldr x5, [x4, #32]

failed:
    with scvalue, 0, 28, MORELLO_UART
    mov x1, #8
1:  lsr x2, x20, x1
    and x2, x2, #15
    cmp x2, #10
    add x2, x2, #'0'
    add x3, x2, #'a' - '0' - 10
    csel x2, x2, x3, lo
    strb w2, [x0]
    subs x1, x1, #4
    b.pl 1b
    mov x0, #1
    b finish

    .balign 2048
vectors:
.rept 12
    .balign 128
    mrs x26, esr_el1
    mrs x25, far_el1
    mrs_c 24, CELR
    cbz x27, failed
    br x27
.endr
