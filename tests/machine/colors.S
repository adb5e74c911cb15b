#include "tests/machine/riscv.inc"

#define TABLE (DATA + 0x100000)
#define THRESHOLD 0x1ffff0
#define COLOR 0x1abcde
#define MAY_COLOR 0x10000
#define CCP 0x012
#define CCPT 0x013
#define SEALED 3
#define RETRACTED 12
#define A1 11

tests:
    EXPECT_OF(cgetperm, s11, 0x18fff)
    li t0, TABLE
    csrw CCP, t0
    li t0, THRESHOLD
    csrw CCPT, t0

    /* A color has 21 bits, and stays through memory, moves and narrowing. */
    object a0, DATA, 128
    with ccsettype, a1, a0, COLOR
    with candperm, a1, a1, ~MAY_COLOR
    sc a1, 0(a1)
    lc a1, 0(a1)
    with csetbounds, a2, a1, 32
    with cincoffset, a2, a2, 8
    EXPECT_OF(cgettype, a2, COLOR)
    EXPECT_OF(cgettag, a2, 1)
    EXPECT_OF(cgetsealed, a2, 0)

    /* Its bit in the table stops each kind of access at once, and no other color's. */
    with csetaddr, a3, s11, TABLE + COLOR / 8
    li t0, 1 << (COLOR % 8)
    sb t0, (a3)
    VIOLATES(RETRACTED, A1, lb t0, (a1))
    VIOLATES(RETRACTED, A1, sb t0, (a1))
    VIOLATES(RETRACTED, A1, lc t0, 0(a1))
    VIOLATES(RETRACTED, A1, sc t0, 0(a1))
    VIOLATES(RETRACTED, A1, amoswap.d t0, t0, (a1))
    VIOLATES(RETRACTED, A1, lr.d t0, (a1))
    VIOLATES(RETRACTED, A1, cloadtags t0, a1)
    with ccsettype, a2, a0, COLOR + 1
    lc t0, 0(a2)
    EXPECT_OF(cgettype, t0, COLOR)
    sb zero, (a3)
    lb t0, (a1)

    /* Without the permission there is no way to shed or change a color. */
    with ccsettype, t0, a1, -1
    EXPECT_OF(cgettype, t0, COLOR)
    cbuildcap t0, a1, a1
    EXPECT_OF(cgettag, t0, 0)
    csealentry t0, a1
    EXPECT_OF(cgettag, t0, 0)
    with csetaddr, a3, s11, COLOR
    cunseal t0, a1, a3
    EXPECT_OF(cgettag, t0, 0)
    cseal t0, a0, a3
    EXPECT_OF(cgettag, t0, 0)
    VIOLATES(SEALED, A1, jalr a1)
    VIOLATES(SEALED, A1, cinvoke x1, a1, a1)
    with ccsettype, t0, a2, -1
    cseqx t0, t0, a0
    EXPECT(t0, 1)

    /* From the threshold on, types are seals, which ccsettype neither makes nor opens. */
    with csetaddr, a3, s11, THRESHOLD
    cseal t0, a1, a3
    EXPECT_OF(cgettag, t0, 0)
    cseal a1, a0, a3
    EXPECT_OF(cgettag, a1, 1)
    VIOLATES(SEALED, A1, lb t0, (a1))
    with ccsettype, t0, a1, -1
    EXPECT_OF(cgettag, t0, 0)
    with ccsettype, t0, a0, THRESHOLD
    EXPECT_OF(cgettag, t0, 0)
    with ccsettype, t0, a0, THRESHOLD - 1
    EXPECT_OF(cgettag, t0, 1)

    /* Moving the table or the threshold needs the system permission. */
    code a0, move_table, SYSTEM
    VIOLATES(24, 32, jalr a0)
    code a0, move_threshold, SYSTEM
    VIOLATES(24, 32, jalr a0)

    /* A table outside memory leaves no color valid. */
    csrw CCP, zero
    cmove a1, a2
    VIOLATES(RETRACTED, A1, lb t0, (a1))
    j passed

move_table:
    csrw CCP, zero
    j failed
move_threshold:
    csrw CCPT, zero
    j failed
