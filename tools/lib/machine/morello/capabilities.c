/* Instructions that inspect and derive capabilities. What is not allowed loses its tag. */
#include "tools/lib/machine/morello/morello.h"

#define FLAGS_POSITION 56

/*
 * Register 31 is the stack pointer to most instructions, and zero to the rest. N and M are the
 * source registers where it is the stack pointer; ZN and ZM where it is zero.
 */
#define N (m->registers[or_sp(m, rn(word))])
#define M (m->registers[or_sp(m, rm(word))])
#define ZN (m->registers[rn(word)])
#define ZM (m->registers[rm(word)])
#define DDC (m->registers[banked(m, DDC_EL0)])

#define DEFINE(name, effect)                                                                       \
    __attribute__((flatten)) static void name(struct machine *m, uint32_t word)                    \
    {                                                                                              \
        effect;                                                                                    \
    }
#define DERIVE(name, result) DEFINE(name, set_c(m, or_sp(m, rd(word)), result))
#define DERIVE_Z(name, result) DEFINE(name, set_c(m, rd(word), result))
#define INSPECT(name, result) DEFINE(name, set_x(m, rd(word), result))
#define CHECK(name, flag, condition) DEFINE(name, set_flags(m, (condition) ? (flag) : 0))

/* Numbered as bits 14 and 15 of the register forms are. */
static struct capability with_flags(struct capability capability, unsigned operation, uint64_t bits)
{
    uint64_t old = capability.address >> FLAGS_POSITION;
    const uint64_t results[] = {old & ~bits, old | bits, old ^ bits, bits};
    capability.address = with_field(capability.address, FLAGS_POSITION, 8, results[operation]);
    return changeable(capability);
}

static struct capability aligned(struct capability capability, uint64_t mask, bool upwards)
{
    return with_address(FORMAT, changeable(capability),
                        (capability.address + (upwards ? mask : 0)) & ~mask);
}

static bool is_key(struct capability key, uint64_t permission)
{
    return changeable(key).tag && permits(FORMAT, key, permission) &&
           bounds_hold(bounds_of(FORMAT, key), key.address, 1) &&
           key.address <= ones(FORMAT->type_bits);
}

static struct capability sealed(struct capability capability, struct capability key)
{
    return tagged_only_if(is_key(key, PERMIT_SEAL),
                          with_type(FORMAT, changeable(capability), key.address));
}

static struct capability maybe_sealed(struct machine *m, struct capability capability,
                                      struct capability key)
{
    struct capability result = sealed(capability, key);
    set_flags(m, result.tag || key.address == UINT64_MAX ? FLAG_V : 0);
    return result.tag ? result : capability;
}

static struct capability unsealed(struct capability capability, struct capability key)
{
    bool fits = is_sealed(capability) && is_key(key, PERMIT_UNSEAL) &&
                key.address == type_of(FORMAT, capability);
    capability =
        without_permissions(FORMAT, capability, PERMIT_GLOBAL & ~permissions_of(FORMAT, key));
    return tagged_only_if(fits, with_type(FORMAT, capability, TYPE_UNSEALED));
}

static struct capability rebuilt(struct capability bits, struct capability authority)
{
    struct bounds bounds = bounds_of(FORMAT, bits);
    bits = with_type(FORMAT, changeable(bits), TYPE_UNSEALED);
    bits.tag |= changeable(authority).tag && is_subset(FORMAT, bits, authority) &&
                bounds.base <= bounds.top;
    return bits;
}

static bool is_part_of(struct capability inner, struct capability outer)
{
    return inner.tag == outer.tag && is_subset(FORMAT, inner, outer);
}

static struct capability unsealed_if_part(struct machine *m, struct capability inner,
                                          struct capability outer)
{
    set_flags(m, is_part_of(inner, outer) ? FLAG_N : 0);
    return is_part_of(inner, outer) && changeable(outer).tag
               ? with_type(FORMAT, inner, TYPE_UNSEALED)
               : inner;
}

static struct capability with_tag(struct machine *m, struct capability capability, bool tag)
{
    if (!at_el1(m))
        morello_trap(m, CLASS_UNDEFINED, 0);
    capability.tag = tag && has_system_permission(m);
    return capability;
}

static uint64_t to_pointer(struct machine *m, struct capability capability, uint64_t start)
{
    uint64_t pointer = capability.tag ? capability.address - start : 0;
    set_flags(m, !capability.tag ? 0 : pointer ? FLAG_C : FLAG_C | FLAG_Z);
    return pointer;
}

static struct capability from_pointer(struct machine *m, unsigned control,
                                      struct capability authority, uint64_t pointer,
                                      bool zero_is_null)
{
    return zero_is_null && !pointer ? integer(0)
                                    : pointing_at(m, control, changeable(authority), pointer);
}

/* Tags that differ are compared in the place of addresses, as numbers of two bits. */
static uint64_t difference(struct machine *m, struct capability a, struct capability b)
{
    return a.tag == b.tag ? morello_add_with_flags(m, a.address, ~b.address, true, 64)
                          : morello_add_with_flags(m, a.tag, ~(uint64_t)b.tag, true, 2);
}

static uint64_t added_immediate(uint32_t word)
{
    uint64_t value = field(word, 10, 12) << 12 * bit(word, 22);
    return bit(word, 23) ? -value : value;
}

static uint64_t added_register(struct machine *m, uint32_t word)
{
    if (field(word, 10, 3) > 4)
        morello_trap(m, CLASS_UNDEFINED, 0);
    return morello_extended(m, word) << field(word, 10, 3);
}

/* clang-format off */
INSPECT(get_base, bounds_of(FORMAT, N).base)
INSPECT(get_length, length_of(bounds_of(FORMAT, N)))
INSPECT(get_address, N.address)
INSPECT(get_offset, N.address - bounds_of(FORMAT, N).base)
INSPECT(get_tag, N.tag)
INSPECT(get_sealed, is_sealed(N))
INSPECT(get_permissions, permissions_of(FORMAT, N))
INSPECT(get_type, type_of(FORMAT, N))
INSPECT(get_top, saturated(bounds_of(FORMAT, N).top))
INSPECT(get_flags, N.address & ~ones(FLAGS_POSITION))
INSPECT(get_high, N.metadata)
INSPECT(round_length, representable_length(FORMAT, ZN.address))
INSPECT(get_alignment_mask, alignment_mask(FORMAT, ZN.address))
INSPECT(subtract, difference(m, ZN, ZM))
INSPECT(pointer_in, to_pointer(m, N, origin(m, CCTLR_DDC_IS_BASE, ZM)))
INSPECT(pointer_in_ddc, to_pointer(m, N, origin(m, CCTLR_DDC_IS_BASE, DDC)))
INSPECT(pointer_in_pcc, to_pointer(m, N, origin(m, CCTLR_PCC_IS_BASE, m->registers[PCC])))

CHECK(check_sealed, FLAG_V, is_sealed(N))
CHECK(check_tag, FLAG_C, N.tag)
CHECK(check_equal, FLAG_Z, capability_equal(N, ZM))
CHECK(check_subset, FLAG_N, is_part_of(N, M))

DERIVE(copy, N)
DERIVE(clear_tag, tagged_only_if(false, N))
DERIVE(set_tag, with_tag(m, N, bit(ZM.address, 0)))
DERIVE(set_high, ((struct capability){ZN.address, ZM.address, false}))
DERIVE(add_immediate, advanced(m, changeable(N), added_immediate(word)))
DERIVE(add_register, advanced(m, changeable(N), added_register(m, word)))
DERIVE(set_address, cached_with_address(&m->bounds, FORMAT, changeable(N), ZM.address))
DERIVE(set_offset, with_offset(changeable(N), ZM.address))
DERIVE(align, aligned(N, ones(field(word, 15, 6)), bit(word, 14)))
DERIVE(set_bounds, cached_with_length(&m->bounds, FORMAT, changeable(N), ZM.address, bit(word, 13)))
DERIVE(set_bounds_immediate,
       cached_with_length(&m->bounds, FORMAT, changeable(N),
                          field(word, 15, 6) << 4 * bit(word, 14), true))
DERIVE(clear_permissions, without_permissions(FORMAT, changeable(N), ZM.address))
DERIVE(clear_rwx, without_permissions(FORMAT, changeable(N), field(word, 13, 3) * PERMIT_EXECUTE))
DERIVE(change_flags, with_flags(N, field(word, 14, 2), ZM.address >> FLAGS_POSITION))
DERIVE(change_flags_immediate, with_flags(N, field(word, 11, 2), field(word, 13, 8)))
DERIVE(build, rebuilt(N, M))
DERIVE(seal_conditionally, maybe_sealed(m, N, M))

DERIVE_Z(select_if, morello_condition_holds(m, field(word, 12, 4)) ? ZN : ZM)
DERIVE_Z(seal, sealed(ZN, ZM))
DERIVE_Z(seal_immediate, with_type(FORMAT, changeable(ZN), field(word, 13, 2)))
DERIVE_Z(unseal, unsealed(ZN, ZM))
DERIVE_Z(unseal_subset, unsealed_if_part(m, N, M))
DERIVE_Z(copy_address, with_address(FORMAT, changeable(ZN), ZM.address))
DERIVE_Z(copy_type,
         with_address(FORMAT, changeable(ZN), is_sealed(ZM) ? type_of(FORMAT, ZM) : UINT64_MAX))
DERIVE_Z(derive_from, from_pointer(m, CCTLR_DDC_IS_BASE, N, ZM.address, bit(word, 14)))
DERIVE_Z(derive_from_ddc, from_pointer(m, CCTLR_DDC_IS_BASE, DDC, ZN.address, bit(word, 14)))
DERIVE_Z(derive_from_pcc,
         from_pointer(m, CCTLR_PCC_IS_BASE, m->registers[PCC], ZN.address, bit(word, 14)))
/* clang-format on */

const struct instruction morello_capability_instructions[] = {
    {"00000010 ... ..... ...... ..... .....", "add/sub c", add_immediate},
    {"11000010 101 ..... ...... ..... .....", "add c", add_register},
    {"11000010 110 00000 000100 ..... .....", "gcbase", get_base},
    {"11000010 110 00000 001100 ..... .....", "gclen", get_length},
    {"11000010 110 00000 010100 ..... .....", "gcvalue", get_address},
    {"11000010 110 00000 011100 ..... .....", "gcoff", get_offset},
    {"11000010 110 00000 100100 ..... .....", "gctag", get_tag},
    {"11000010 110 00000 101100 ..... .....", "gcseal", get_sealed},
    {"11000010 110 00000 110100 ..... .....", "gcperm", get_permissions},
    {"11000010 110 00000 111100 ..... .....", "gctype", get_type},
    {"11000010 110 00001 000100 ..... .....", "gclim", get_top},
    {"11000010 110 00001 001100 ..... .....", "gcflgs", get_flags},
    {"11000010 110 00001 010100 ..... .....", "cfhi", get_high},
    {"11000010 110 00001 100100 ..... .....", "clrtag", clear_tag},
    {"11000010 110 00001 110100 ..... .....", "cpy", copy},
    {"11000010 110 00010 000100 ..... 00001", "chksld", check_sealed},
    {"11000010 110 00010 001100 ..... 00001", "chktgd", check_tag},
    {"11000010 110 00011 000100 ..... .....", "?", morello_undefined},
    {"11000010 110 00011 0..100 ..... .....", "seal immediate", seal_immediate},
    {"11000010 110 00101 000100 ..... .....", "cvtd x", pointer_in_ddc},
    {"11000010 110 00101 001100 ..... .....", "cvtp x", pointer_in_pcc},
    {"11000010 110 00101 1.0100 ..... .....", "cvtd/cvtdz", derive_from_ddc},
    {"11000010 110 00101 1.1100 ..... .....", "cvtp/cvtpz", derive_from_pcc},
    {"11000010 110 00110 ...100 ..... .....", "clrperm immediate", clear_rwx},
    {"11000010 110 00111 000100 ..... .....", "rrlen", round_length},
    {"11000010 110 00111 001100 ..... .....", "rrmask", get_alignment_mask},
    {"11000010 110 ..... 00.000 ..... .....", "scbnds/scbndse", set_bounds},
    {"11000010 110 ..... 010000 ..... .....", "scvalue", set_address},
    {"11000010 110 ..... 011000 ..... .....", "scoff", set_offset},
    {"11000010 110 ..... 100000 ..... .....", "sctag", set_tag},
    {"11000010 110 ..... 101000 ..... .....", "clrperm", clear_permissions},
    {"11000010 110 ..... 110000 ..... .....", "cvt x", pointer_in},
    {"11000010 110 ..... 111000 ..... .....", "scflgs", change_flags},
    {"11000010 110 ..... 000001 ..... .....", "build", build},
    {"11000010 110 ..... 001001 ..... .....", "cpytype", copy_type},
    {"11000010 110 ..... 010001 ..... .....", "cseal", seal_conditionally},
    {"11000010 110 ..... 011001 ..... .....", "cpyvalue", copy_address},
    {"11000010 110 ..... 100001 ..... 00001", "chkss", check_subset},
    {"11000010 110 ..... 101001 ..... 00001", "chkeq", check_equal},
    {"11000010 110 ..... 000010 ..... .....", "seal", seal},
    {"11000010 110 ..... 010010 ..... .....", "unseal", unseal},
    {"11000010 110 ..... 100010 ..... .....", "chkssu", unseal_subset},
    {"11000010 110 ..... 111010 ..... .....", "cthi", set_high},
    {"11000010 110 ..... ..1010 ..... .....", "bicflgs/orrflgs/eorflgs", change_flags},
    {"11000010 110 ..... ..0110 ..... .....", "alignd/alignu", align},
    {"11000010 110 ..... ..1110 ..... .....", "scbnds immediate", set_bounds_immediate},
    {"11000010 110 ..... ....11 ..... .....", "csel c", select_if},
    {"11000010 111 ..... ...0.0 ..... .....", "bicflgs/orrflgs immediate", change_flags_immediate},
    {"11000010 111 ..... ...100 ..... .....", "eorflgs immediate", change_flags_immediate},
    {"11000010 111 ..... 0.0110 ..... .....", "cvt/cvtz", derive_from},
    {"11000010 111 ..... 100110 ..... .....", "subs c", subtract},
    {0},
};
