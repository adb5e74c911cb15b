/*
 * Instructions that inspect and derive capabilities. None traps: what is not allowed loses its
 * tag. A colored capability can be moved and narrowed like a plain one, and keeps its color.
 * Nothing that would replace its type accepts it, except ccsettype with the permission for that.
 */
#include "tools/lib/machine/riscv/riscv.h"

struct operands {
    const struct capability_format *format;
    struct capability a, b;
    struct capability changeable; /* `a`, without its tag if it is sealed. */
    uint64_t x;                   /* The address of `b`. */
};

static inline struct operands operands_of(const struct machine *m, uint32_t word)
{
    struct capability a = m->registers[rs1(word)], b = m->registers[rs2(word)];
    return (struct operands){m->format, a, b, tagged_only_if(!is_sealed(m, a), a), b.address};
}

#define DERIVE(name, result)                                                                       \
    __attribute__((flatten)) static void name(struct machine *m, uint32_t word)                    \
    {                                                                                              \
        struct operands o = operands_of(m, word);                                                  \
        set_c(m, rd(word), result);                                                                \
    }
#define INSPECT(name, result) DERIVE(name, integer(result))

static struct capability or_ddc(const struct machine *m, unsigned number)
{
    return m->registers[number ? number : DDC];
}

static uint64_t base_of(const struct machine *m, struct capability capability)
{
    return bounds_of(m->format, capability).base;
}

static uint64_t shown_permissions(uint64_t stored)
{
    return field(stored, 0, HARDWARE_PERMISSION_BITS) | stored >> HARDWARE_PERMISSION_BITS
                                                                      << SHOWN_SOFTWARE_BIT;
}

static uint64_t stored_permissions(uint64_t shown)
{
    return field(shown, 0, HARDWARE_PERMISSION_BITS) | shown >> SHOWN_SOFTWARE_BIT
                                                                    << HARDWARE_PERMISSION_BITS;
}

static struct capability with_mode(const struct machine *m, struct capability capability,
                                   uint64_t mode)
{
    capability.metadata = with_field(capability.metadata, mode_position(m), 1, mode);
    return capability;
}

static struct capability with_offset(const struct machine *m, struct capability capability,
                                     uint64_t offset)
{
    uint64_t distance = base_of(m, capability) + offset - capability.address;
    return tagged_only_if(!is_sealed(m, capability), moved_by(m->format, capability, distance));
}

__attribute__((noinline)) static void advance_slowly(struct machine *m, uint32_t word,
                                                     uint64_t distance)
{
    set_c(m, rd(word),
          cached_moved_by(&m->bounds, m->format, operands_of(m, word).changeable, distance));
}

static inline void advance(struct machine *m, uint32_t word, uint64_t distance)
{
    struct capability a = m->registers[rs1(word)];
    if (known_to_reach(&m->bounds, a, a.address + distance))
        set_c(m, rd(word), (struct capability){a.address + distance, a.metadata, a.tag});
    else
        advance_slowly(m, word, distance);
}

static void add(struct machine *m, uint32_t word)
{
    advance(m, word, get_x(m, rs2(word)));
}

static void add_immediate(struct machine *m, uint32_t word)
{
    advance(m, word, immediate(word));
}

static bool holds_own_address(const struct machine *m, struct capability key)
{
    return bounds_hold(bounds_of(m->format, key), key.address, 1);
}

static bool is_key(const struct machine *m, struct capability key, uint64_t permission)
{
    return key.tag && is_plain(m, key) && permits(m->format, key, permission) &&
           holds_own_address(m, key) && is_seal(m, key.address);
}

static struct capability sealed(const struct machine *m, struct capability a, struct capability key)
{
    return tagged_only_if(is_plain(m, a) && is_key(m, key, PERMIT_SEAL),
                          with_type(m->format, a, ~key.address));
}

static struct capability maybe_sealed(const struct machine *m, struct capability a,
                                      struct capability key)
{
    bool passes =
        !key.tag || is_sealed(m, a) || !holds_own_address(m, key) || key.address == UINT64_MAX;
    return passes ? a : sealed(m, a, key);
}

static struct capability unsealed(const struct machine *m, struct capability a,
                                  struct capability key)
{
    bool fits = is_key(m, key, PERMIT_UNSEAL) && key.address == object_type(m, a);
    a = without_permissions(m->format, a, PERMIT_GLOBAL & ~permissions_of(m->format, key));
    return tagged_only_if(fits, with_type(m->format, a, TYPE_UNSEALED));
}

/* Only bits that the ordinary instructions could have derived from the authority get a tag. */
static struct capability rebuilt(const struct machine *m, struct capability authority,
                                 struct capability bits)
{
    const struct capability_format *format = m->format;
    uint64_t type = type_of(format, bits) == TYPE_SENTRY ? TYPE_SENTRY : TYPE_UNSEALED;
    bits = with_type(format, bits, type);
    bits.tag = false;
    struct bounds bounds = bounds_of(format, bits);
    if (!is_plain(m, authority) || !is_subset(format, bits, authority) || bounds.base > bounds.top)
        return bits;
    struct capability derived = root_capability(format);
    derived.address = bounds.base;
    derived = with_length(format, derived, bounds.top - bounds.base, true);
    derived = without_permissions(format, derived, ~permissions_of(format, bits));
    derived = with_mode(m, with_type(format, derived, type), bits.metadata >> mode_position(m));
    bits.tag = authority.tag && derived.tag && derived.metadata == bits.metadata;
    return bits;
}

static bool is_part_of(const struct machine *m, struct capability inner, struct capability outer)
{
    return inner.tag == outer.tag && is_subset(m->format, inner, outer);
}

/* clang-format off */
INSPECT(get_permissions, shown_permissions(permissions_of(o.format, o.a)))
INSPECT(get_type, object_type(m, o.a))
INSPECT(get_base, base_of(m, o.a))
INSPECT(get_length, length_of(bounds_of(o.format, o.a)))
INSPECT(get_tag, o.a.tag)
INSPECT(get_sealed, is_sealed(m, o.a))
INSPECT(get_offset, o.a.address - base_of(m, o.a))
INSPECT(get_mode, bit(o.a.metadata, mode_position(m)))
INSPECT(get_address, o.a.address)
INSPECT(get_high, o.a.metadata)
INSPECT(get_top, saturated(bounds_of(o.format, o.a).top))
INSPECT(round_length, representable_length(o.format, o.a.address))
INSPECT(get_alignment_mask, alignment_mask(o.format, o.a.address))
INSPECT(to_pointer, o.a.tag ? o.a.address - base_of(m, or_ddc(m, rs2(word))) : 0)
INSPECT(subtract, o.a.address - o.x)
INSPECT(test_subset, is_part_of(m, o.b, or_ddc(m, rs1(word))))
INSPECT(test_equal, capability_equal(o.a, o.b))

DERIVE(move, o.a)
DERIVE(clear_tag, tagged_only_if(false, o.a))
DERIVE(set_high, ((struct capability){o.a.address, o.x, false}))
DERIVE(and_permissions, without_permissions(o.format, o.changeable, ~stored_permissions(o.x)))
DERIVE(set_mode, with_mode(m, o.changeable, o.x))
DERIVE(set_offset, with_offset(m, o.a, o.x))
DERIVE(set_address, cached_with_address(&m->bounds, o.format, o.changeable, o.x))
DERIVE(set_bounds, cached_with_length(&m->bounds, o.format, o.changeable, o.x, bit(word, 25)))
DERIVE(set_bounds_immediate,
       cached_with_length(&m->bounds, o.format, o.changeable, field(word, 20, 12), false))
DERIVE(from_pointer, o.x ? with_offset(m, or_ddc(m, rs1(word)), o.x) : integer(0))
DERIVE(build, rebuilt(m, or_ddc(m, rs1(word)), o.b))
DERIVE(copy_type, tagged_only_if(is_free_type(m, object_type(m, o.b)),
                                 with_address(o.format, o.changeable, object_type(m, o.b))))
DERIVE(seal, sealed(m, o.a, o.b))
DERIVE(seal_conditionally, maybe_sealed(m, o.a, o.b))
DERIVE(unseal, unsealed(m, o.a, o.b))
DERIVE(seal_entry, tagged_only_if(is_plain(m, o.a), with_type(o.format, o.a, TYPE_SENTRY)))
/* clang-format on */

static void set_color(struct machine *m, uint32_t word)
{
    if (!has_colors(m))
        riscv_trap(m, CAUSE_ILLEGAL, word);
    struct operands o = operands_of(m, word);
    struct capability colored = tagged_only_if(o.x == UINT64_MAX || is_color(m, o.x),
                                               with_type(o.format, o.changeable, ~o.x));
    set_c(m, rd(word), permits(o.format, o.a, PERMIT_COLOR) ? colored : o.a);
}

/* A quarter of the registers at a time, with DDC in the place of the null register. */
static void clear_registers(struct machine *m, uint32_t word)
{
    uint64_t mask = (field(word, 15, 3) << 5 | rd(word)) << 8 * field(word, 18, 2);
    for (unsigned number = 0; number < 32; number++)
        if (bit(mask, number))
            set_x(m, number ? number : DDC, 0);
}

const struct instruction riscv_capability_instructions[] = {
    {"....... ..... ..... 001 ..... 1011011", "cincoffsetimm", add_immediate},
    {"....... ..... ..... 010 ..... 1011011", "csetboundsimm", set_bounds_immediate},
    {"0001000 ..... ..... 000 ..... 1011011", "csetbounds", set_bounds},
    {"0001001 ..... ..... 000 ..... 1011011", "csetboundsexact", set_bounds},
    {"0001011 ..... ..... 000 ..... 1011011", "cseal", seal},
    {"0001100 ..... ..... 000 ..... 1011011", "cunseal", unseal},
    {"0001101 ..... ..... 000 ..... 1011011", "candperm", and_permissions},
    {"0001110 ..... ..... 000 ..... 1011011", "csetflags", set_mode},
    {"0001111 ..... ..... 000 ..... 1011011", "csetoffset", set_offset},
    {"0010000 ..... ..... 000 ..... 1011011", "csetaddr", set_address},
    {"0010001 ..... ..... 000 ..... 1011011", "cincoffset", add},
    {"0010010 ..... ..... 000 ..... 1011011", "ctoptr", to_pointer},
    {"0010011 ..... ..... 000 ..... 1011011", "cfromptr", from_pointer},
    {"0010100 ..... ..... 000 ..... 1011011", "csub", subtract},
    {"0010101 ..... ..... 000 ..... 1011011", "ccsettype", set_color},
    {"0010110 ..... ..... 000 ..... 1011011", "csethigh", set_high},
    {"0011101 ..... ..... 000 ..... 1011011", "cbuildcap", build},
    {"0011110 ..... ..... 000 ..... 1011011", "ccopytype", copy_type},
    {"0011111 ..... ..... 000 ..... 1011011", "ccseal", seal_conditionally},
    {"0100000 ..... ..... 000 ..... 1011011", "ctestsubset", test_subset},
    {"0100001 ..... ..... 000 ..... 1011011", "cseqx", test_equal},
    {"1111111 00000 ..... 000 ..... 1011011", "cgetperm", get_permissions},
    {"1111111 00001 ..... 000 ..... 1011011", "cgettype", get_type},
    {"1111111 00010 ..... 000 ..... 1011011", "cgetbase", get_base},
    {"1111111 00011 ..... 000 ..... 1011011", "cgetlen", get_length},
    {"1111111 00100 ..... 000 ..... 1011011", "cgettag", get_tag},
    {"1111111 00101 ..... 000 ..... 1011011", "cgetsealed", get_sealed},
    {"1111111 00110 ..... 000 ..... 1011011", "cgetoffset", get_offset},
    {"1111111 00111 ..... 000 ..... 1011011", "cgetflags", get_mode},
    {"1111111 01000 ..... 000 ..... 1011011", "crrl", round_length},
    {"1111111 01001 ..... 000 ..... 1011011", "cram", get_alignment_mask},
    {"1111111 01010 ..... 000 ..... 1011011", "cmove", move},
    {"1111111 01011 ..... 000 ..... 1011011", "ccleartag", clear_tag},
    {"1111111 01110 ..... 000 ..... 1011011", "cclear", clear_registers},
    {"1111111 01111 ..... 000 ..... 1011011", "cgetaddr", get_address},
    {"1111111 10001 ..... 000 ..... 1011011", "csealentry", seal_entry},
    {"1111111 10111 ..... 000 ..... 1011011", "cgethigh", get_high},
    {"1111111 11000 ..... 000 ..... 1011011", "cgettop", get_top},
    {0},
};
