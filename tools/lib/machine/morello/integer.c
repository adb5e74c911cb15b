/* Arithmetic. Bit 31 of an instruction chooses 64 bits over 32. */
#include "tools/lib/machine/morello/morello.h"

enum shift {
    SHIFT_LEFT,
    SHIFT_RIGHT,
    SHIFT_SIGNED,
    ROTATE
};

static unsigned width_of(uint32_t word)
{
    return bit(word, 31) ? 64 : 32;
}

static uint64_t operand(const struct machine *m, uint32_t word, unsigned number)
{
    return get_x(m, number) & ones(width_of(word));
}

static void set_result(struct machine *m, uint32_t word, uint64_t value)
{
    set_x(m, rd(word), value & ones(width_of(word)));
}

static void require(struct machine *m, bool condition)
{
    if (!condition)
        morello_trap(m, CLASS_UNDEFINED, 0);
}

static uint64_t shifted(uint64_t value, enum shift kind, unsigned amount, unsigned width)
{
    uint64_t result = kind == SHIFT_LEFT    ? value << amount
                      : kind == SHIFT_RIGHT ? value >> amount
                      : kind == SHIFT_SIGNED
                          ? (uint64_t)((int64_t)sign_extend(value, width) >> amount)
                          : value >> amount | value << ((width - amount) & (width - 1));
    return result & ones(width);
}

static uint64_t shifted_register(struct machine *m, uint32_t word)
{
    unsigned amount = field(word, 10, 6);
    require(m, amount < width_of(word));
    return shifted(operand(m, word, rm(word)), field(word, 22, 2), amount, width_of(word));
}

static unsigned sign_and_zero(uint64_t value, unsigned width)
{
    return (bit(value, width - 1) ? FLAG_N : 0) | (value & ones(width) ? 0 : FLAG_Z);
}

uint64_t morello_add_with_flags(struct machine *m, uint64_t a, uint64_t b, bool carry,
                                unsigned width)
{
    uint128 wide = (uint128)(a & ones(width)) + (b & ones(width)) + carry;
    uint64_t sum = (uint64_t)wide & ones(width);
    set_flags(m, sign_and_zero(sum, width) | (wide >> width ? FLAG_C : 0) |
                     (bit((sum ^ a) & (sum ^ b), width - 1) ? FLAG_V : 0));
    return sum;
}

/*
 * Bit 30 subtracts, and bit 29 sets the flags. A form that sets them never writes the stack
 * pointer.
 */
static void add(struct machine *m, uint32_t word, uint64_t b, bool carry, bool knows_sp)
{
    uint64_t a = get_x(m, knows_sp ? or_sp(m, rn(word)) : rn(word));
    b = bit(word, 30) ? ~b : b;
    if (bit(word, 29))
        set_result(m, word, morello_add_with_flags(m, a, b, carry, width_of(word)));
    else
        set_x(m, knows_sp ? or_sp(m, rd(word)) : rd(word), (a + b + carry) & ones(width_of(word)));
}

static void add_immediate(struct machine *m, uint32_t word)
{
    add(m, word, field(word, 10, 12) << 12 * bit(word, 22), bit(word, 30), true);
}

static void add_shifted(struct machine *m, uint32_t word)
{
    require(m, field(word, 22, 2) != ROTATE);
    add(m, word, shifted_register(m, word), bit(word, 30), false);
}

static void add_extended(struct machine *m, uint32_t word)
{
    require(m, field(word, 10, 3) <= 4);
    add(m, word, morello_extended(m, word) << field(word, 10, 3), bit(word, 30), true);
}

static void add_carry(struct machine *m, uint32_t word)
{
    add(m, word, get_x(m, rm(word)), m->controls[PSTATE] >> STATE_FLAGS & FLAG_C, false);
}

static void compare_if(struct machine *m, uint32_t word)
{
    uint64_t b = bit(word, 11) ? rm(word) : get_x(m, rm(word));
    if (morello_condition_holds(m, field(word, 12, 4)))
        morello_add_with_flags(m, get_x(m, rn(word)), bit(word, 30) ? ~b : b, bit(word, 30),
                               width_of(word));
    else
        set_flags(m, field(word, 0, 4));
}

static void select_if(struct machine *m, uint32_t word)
{
    uint64_t other = get_x(m, rm(word));
    other = (bit(word, 30) ? ~other : other) + bit(word, 10);
    set_result(m, word,
               morello_condition_holds(m, field(word, 12, 4)) ? get_x(m, rn(word)) : other);
}

static void logical(struct machine *m, uint32_t word, uint64_t b, bool knows_sp)
{
    uint64_t a = get_x(m, rn(word));
    unsigned operation = field(word, 29, 2);
    uint64_t result = (operation == 1   ? a | b
                       : operation == 2 ? a ^ b
                                        : a & b) &
                      ones(width_of(word));
    if (operation == 3)
        set_flags(m, sign_and_zero(result, width_of(word)));
    set_x(m, knows_sp && operation != 3 ? or_sp(m, rd(word)) : rd(word), result);
}

/* The immediate is a run of ones, rotated within an element that repeats. */
static void logical_immediate(struct machine *m, uint32_t word)
{
    unsigned length = field(word, 10, 6), sizes = bit(word, 22) << 6 | (length ^ 63);
    require(m, sizes > 1);
    unsigned size = 1U << (31 - __builtin_clz(sizes));
    unsigned last = size - 1;
    require(m, size <= width_of(word) && (length & last) != last);
    uint64_t element = shifted(ones((length & last) + 1), ROTATE, field(word, 16, 6) & last, size);
    for (; size < 64; size *= 2)
        element |= element << size;
    logical(m, word, element, true);
}

static void logical_shifted(struct machine *m, uint32_t word)
{
    uint64_t b = shifted_register(m, word);
    logical(m, word, bit(word, 21) ? ~b : b, false);
}

static void move_wide(struct machine *m, uint32_t word)
{
    unsigned place = 16 * field(word, 21, 2), operation = field(word, 29, 2);
    require(m, operation != 1 && place < width_of(word));
    uint64_t value = with_field(operation == 3 ? get_x(m, rd(word)) : 0, place, 16, word >> 5);
    set_result(m, word, operation == 0 ? ~value : value);
}

static void move_field(struct machine *m, uint32_t word)
{
    unsigned width = width_of(word), rotation = field(word, 16, 6), last = field(word, 10, 6);
    unsigned operation = field(word, 29, 2);
    require(m,
            operation != 3 && bit(word, 22) == bit(word, 31) && rotation < width && last < width);
    unsigned from = last >= rotation ? rotation : 0, to = last >= rotation ? 0 : width - rotation;
    unsigned length = last + 1 - from;
    uint64_t result =
        with_field(operation == 1 ? get_x(m, rd(word)) : 0, to, length, get_x(m, rn(word)) >> from);
    set_result(m, word, operation == 0 ? sign_extend(result, to + length) : result);
}

static void extract(struct machine *m, uint32_t word)
{
    unsigned width = width_of(word), low = field(word, 10, 6);
    require(m, bit(word, 22) == bit(word, 31) && low < width);
    set_result(m, word, ((uint128)get_x(m, rn(word)) << width | operand(m, word, rm(word))) >> low);
}

static void shift_by_register(struct machine *m, uint32_t word)
{
    unsigned width = width_of(word);
    set_result(
        m, word,
        shifted(operand(m, word, rn(word)), field(word, 10, 2), get_x(m, rm(word)) % width, width));
}

static void divide(struct machine *m, uint32_t word)
{
    __int128 a = widened(get_x(m, rn(word)), width_of(word), bit(word, 10));
    __int128 b = widened(get_x(m, rm(word)), width_of(word), bit(word, 10));
    set_result(m, word, b ? a / b : 0);
}

/* Bit 21 takes 32-bit factors, bit 22 gives the product's upper half, and bit 23 is unsigned. */
static void multiply(struct machine *m, uint32_t word)
{
    unsigned width = bit(word, 21) ? 32 : 64;
    uint128 product = (uint128)widened(get_x(m, rn(word)), width, !bit(word, 23)) *
                      (uint128)widened(get_x(m, rm(word)), width, !bit(word, 23));
    set_result(m, word,
               bit(word, 22) ? product >> 64
                             : get_x(m, ra(word)) + (bit(word, 15) ? -product : product));
}

/* Reversing pieces within containers flips some bits of each bit's position. */
static void reverse(struct machine *m, uint32_t word)
{
    const unsigned flips[] = {width_of(word) - 1, 8, 24, 56};
    unsigned flip = flips[field(word, 10, 2)];
    require(m, flip < width_of(word));
    uint64_t result = get_x(m, rn(word));
    for (unsigned distance = 1; distance < 64; distance *= 2) {
        uint64_t lower = UINT64_MAX / ((UINT64_C(1) << distance) + 1);
        if (flip & distance)
            result = (result & lower) << distance | (result >> distance & lower);
    }
    set_result(m, word, result);
}

static void count_leading(struct machine *m, uint32_t word)
{
    unsigned width = width_of(word) - bit(word, 10);
    uint64_t value = get_x(m, rn(word));
    value = (bit(word, 10) ? value ^ value >> 1 : value) & ones(width);
    set_result(m, word, value ? __builtin_clzll(value) - (64 - width) : width);
}

/* In C64 these give capabilities, and bit 23 chooses between PCC and the data's capability. */
static void address_of(struct machine *m, uint32_t word)
{
    bool is_page = bit(word, 31), is_data = in_c64(m) && is_page && !bit(word, 23);
    uint64_t offset = sign_extend(field(word, 5, 19) << 2 | field(word, 29, 2),
                                  in_c64(m) && is_page && !is_data ? 20 : 21);
    uint64_t within_page = is_page ? ones(12) : 0;
    offset <<= is_page ? 12 : 0;
    struct capability from = m->registers[!is_data                         ? PCC
                                          : cctlr(m, CCTLR_ADRDP_USES_C28) ? 28
                                                                           : banked(m, DDC_EL0)];
    if (in_c64(m))
        set_c(m, rd(word), advanced(m, changeable(from), offset - (from.address & within_page)));
    else
        set_x(m, rd(word),
              ((from.address - origin(m, CCTLR_PCC_IS_BASE, from)) & ~within_page) + offset);
}

const struct instruction morello_integer_instructions[] = {
    {"... 10000 ... ..... ...... ..... .....", "adr/adrp", address_of},
    {"... 10001 0.. ..... ...... ..... .....", "add/sub immediate", add_immediate},
    {"... 10010 0.. ..... ...... ..... .....", "logical immediate", logical_immediate},
    {"... 10010 1.. ..... ...... ..... .....", "movn/movz/movk", move_wide},
    {"... 10011 0.. ..... ...... ..... .....", "sbfm/bfm/ubfm", move_field},
    {".00 10011 1.0 ..... ...... ..... .....", "extr", extract},
    {"... 01010 ... ..... ...... ..... .....", "logical", logical_shifted},
    {"... 01011 ..0 ..... ...... ..... .....", "add/sub", add_shifted},
    {"... 01011 001 ..... ...... ..... .....", "add/sub extended", add_extended},
    {"... 11010 000 ..... 000000 ..... .....", "adc/sbc", add_carry},
    {"..1 11010 010 ..... .....0 ..... 0....", "ccmn/ccmp", compare_if},
    {"..0 11010 100 ..... ....0. ..... .....", "csel", select_if},
    {".00 11010 110 ..... 00001. ..... .....", "udiv/sdiv", divide},
    {".00 11010 110 ..... 0010.. ..... .....", "shift", shift_by_register},
    {".10 11010 110 00000 0000.. ..... .....", "rbit/rev", reverse},
    {".10 11010 110 00000 00010. ..... .....", "clz/cls", count_leading},
    {".00 11011 000 ..... ...... ..... .....", "madd/msub", multiply},
    {"100 11011 .01 ..... ...... ..... .....", "maddl/msubl", multiply},
    {"100 11011 .10 ..... 0..... ..... .....", "smulh/umulh", multiply},
    {0},
};

/* Bits 22 and 23 of a register form are zero for no shift, or one to the left. */
#define BY_OPERATION(X)                                                                            \
    BY_BITS_1(X, address_of, address_of, 0, 0, 31)                                                 \
    BY_BITS_3(X, add_immediate, add_immediate, 0, 0, 29, 30, 31)                                   \
    BY_BITS_3(X, add_shifted, add_left, 3 << 22, 0, 29, 30, 31)                                    \
    BY_BITS_1(X, add_shifted, add_shifted, 0, 0, 31)                                               \
    BY_BITS_2(X, add_extended, add_extended, 0, 0, 29, 31)                                         \
    BY_BITS_3(X, logical_immediate, logical_immediate, 0, 0, 29, 30, 31)                           \
    BY_BITS_3(X, logical_shifted, logical_left, 3 << 22, 0, 29, 30, 31)                            \
    BY_BITS_1(X, logical_shifted, logical_shifted, 0, 0, 31)                                       \
    BY_BITS_3(X, move_wide, move_wide, 0, 0, 29, 30, 31)                                           \
    BY_BITS_3(X, move_field, move_field, 0, 0, 29, 30, 31)                                         \
    BY_BITS_1(X, extract, extract, 0, 0, 31)                                                       \
    BY_BITS_1(X, compare_if, compare_if, 0, 0, 31)                                                 \
    BY_BITS_1(X, select_if, select_if, 0, 0, 31)                                                   \
    BY_BITS_3(X, shift_by_register, shift_by_register, 0, 0, 10, 11, 31)                           \
    BY_BITS_1(X, multiply, multiply, 7 << 21, 0, 31)
VARIANTS(morello_integer_variants, BY_OPERATION);
