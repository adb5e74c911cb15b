#include "tests/machine/riscv.inc"

#define BOUNDS 1
#define TAG 2
#define SEALED 3
#define A0 10
#define A1 11

tests:
    /* Accesses stay within bounds, and a refused one changes nothing. */
    object a0, DATA, 32
    li a2, 77
    sd a2, 24(a0)
    VIOLATES(BOUNDS, A0, sd a0, 25(a0))
    VIOLATES(BOUNDS, A0, lb a2, -1(a0))
    EXPECT(a2, 77)
    lw t0, 24(a0)
    EXPECT(t0, 77)
    mv a1, a0
    VIOLATES(TAG, A1, lb t0, (a1))
    object a1, DATA, 32, LOAD
    VIOLATES(18, A1, lb t0, (a1))
    object a1, DATA, 32, STORE
    VIOLATES(19, A1, sb t0, (a1))
    VIOLATES(19, A1, amoadd.d t0, t0, (a1))
    TRAPS(4, lc t0, 8(a0))
    TRAPS(6, sc t0, 8(a0))

    /* Bounds are compressed, and only shrink. */
    object a1, DATA + 1, 0x12345
    EXPECT_OF(cgetbase, a1, DATA)
    EXPECT_OF(cgetlen, a1, 0x12380)
    with csetboundsexact, t0, a1, 0x12345
    EXPECT_OF(cgettag, t0, 0)
    with csetbounds, t0, a0, 33
    EXPECT_OF(cgettag, t0, 0)
    with cincoffset, t0, a0, 1000
    EXPECT_OF(cgettag, t0, 1)
    with cincoffset, t0, a0, 0x100000
    EXPECT_OF(cgettag, t0, 0)

    /* Tags travel through memory only whole, and with permission. */
    sc a0, 0(a0)
    lc t0, 0(a0)
    cseqx t0, t0, a0
    EXPECT(t0, 1)
    object a1, DATA, 64
    EXPECT_OF(cloadtags, a1, 1)
    object a1, DATA, 32, LOAD_CAPABILITY | STORE_CAPABILITY
    lc t0, 0(a1)
    EXPECT_OF(cgettag, t0, 0)
    VIOLATES(21, A1, sc a0, 0(a1))
    object a1, DATA, 32, STORE_LOCAL | GLOBAL
    VIOLATES(22, A1, sc a1, 0(a1))
    sc a0, 16(a0)
    sh zero, 15(a0)
    object a1, DATA, 64
    EXPECT_OF(cloadtags, a1, 0)

    /* Bits become a capability only under an authority that covers them. */
    cgethigh t0, a0
    csethigh t0, a0, t0
    EXPECT_OF(cgettag, t0, 0)
    cbuildcap t1, a1, t0
    EXPECT_OF(cgettag, t1, 1)
    cbuildcap t1, a0, a1
    EXPECT_OF(cgettag, t1, 0)

    /* A sealed capability is inert, and only its key opens it. */
    object a2, 9, 1
    cseal a1, a0, a2
    EXPECT_OF(cgettype, a1, 9)
    VIOLATES(SEALED, A1, lb t0, (a1))
    with cincoffset, t0, a1, 0
    EXPECT_OF(cgettag, t0, 0)
    cunseal t0, a1, a2
    cseqx t0, t0, a0
    EXPECT(t0, 1)
    object a3, 8, 2
    cunseal t0, a1, a3
    EXPECT_OF(cgettag, t0, 0)
    object a3, 9, 1, SEAL | UNSEAL
    cunseal t0, a1, a3
    EXPECT_OF(cgettag, t0, 0)
    cseal t0, a0, a3
    EXPECT_OF(cgettag, t0, 0)

    /* A sealed pair. */
    code a0, 1f
    cseal a0, a0, a2
    VIOLATES(17, A1, cinvoke x1, a0, a1)
    object a1, DATA, 32, EXECUTE
    with csetaddr, a3, s11, 8
    cseal a4, a1, a3
    VIOLATES(4, A0, cinvoke x1, a0, a4)
    cseal a4, a1, a2
    cinvoke x1, a0, a4
    j failed
1:  cseqx t0, t6, a1
    EXPECT(t0, 1)

    /* Sentries are entered only at their address, and links are sentries. */
    code a0, 1f
    csealentry a0, a0
    VIOLATES(SEALED, A0, jalr 4(a0))
    VIOLATES(17, A1, jalr a1)
    mv a1, a0
    VIOLATES(TAG, A1, jalr a1)
    jalr a0
1:  EXPECT_OF(cgettype, ra, -2)

    /* Code cannot leave its bounds by a jump, or by running on. */
    code a0, 1f
    with csetbounds, a0, a0, 4
    VIOLATES(BOUNDS, A0, jalr 8(a0))
    VIOLATES(BOUNDS, 32, jalr a0)
    sub t0, s7, a0
    EXPECT(t0, 0)
    code a0, 2f
    with csetbounds, a0, a0, 4
    VIOLATES(BOUNDS, 32, jalr a0)
    sub t0, s7, a0
    EXPECT(t0, 4)
    j 3f
1:  j 3f
2:  nop
    j failed
3:
    /* Anyone reads UTIDC. Writing it, or touching a machine register, needs the permission. */
    object a1, DATA, 32
    cspecialrw x0, a1, UTIDC
    code a0, use_utidc, SYSTEM
    VIOLATES(24, 32, jalr a0)
    cseqx t0, a2, a1
    EXPECT(t0, 1)
    code a0, use_csr, SYSTEM
    TRAPS(28, jalr a0) /* QEMU does not fill in mtval here. */
    code a0, use_csr
    cspecialrw x0, a0, MEPCC
    csrw mstatus, zero
    TRAPS(2, mret)
    code a0, return_from_trap
    cspecialrw x0, a0, MEPCC
    csrw mstatus, zero
    TRAPS(2, mret)
    with candperm, a0, a0, ~SYSTEM
    TRAPS(28, jalr a0)
    code a0, call_system
    cspecialrw x0, a0, MEPCC
    csrw mstatus, zero
    TRAPS(8, mret)

    /* Integer mode goes through DDC. */
    cspecialrw x0, a1, DDC
    code a0, use_ddc
    csetflags a0, a0, zero
    VIOLATES(BOUNDS, 33, jalr a0)
    cspecialrw x0, s11, DDC

    /* In capability mode, some compressed instructions move capabilities. */
    object sp, DATA, 64
    .2byte 0x6105 /* c.cincoffset16csp 32 */
    .2byte 0xa82e /* c.cscsp ca1, 16 */
    .2byte 0x0810 /* c.cincoffset4cspn ca2, 16 */
    .2byte 0x2214 /* c.clc ca3, 0(ca2) */
    cseqx t0, a3, a1
    EXPECT(t0, 1)

    /* The timer interrupts, but only when it is let in. */
    with csetaddr, a0, s11, RISCV_TIMER_DEADLINE
    sd zero, (a0)
    li t0, 0x80
    csrw mie, t0
    wfi
    TRAPS(0x8000000000000007, csrsi mstatus, 8)

    TRAPS(2, ccsettype a0, a1, a2)
    j passed

use_utidc:
    cspecialrw a2, x0, UTIDC
    cspecialrw x0, a0, UTIDC
    j failed
use_csr:
    csrr t0, mstatus
    j failed
return_from_trap:
    mret
call_system:
    ecall
use_ddc:
    li t0, DATA
    ld t1, 24(t0)
    ld t1, 32(t0)
    j failed
