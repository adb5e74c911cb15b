/*
 * Scalar floating point in single and double precision, by the host's arithmetic. It has only the
 * default modes, and raises no flags in FPSR. Bit 22 of an instruction chooses double precision.
 */
#include <math.h>

#include "tools/lib/machine/morello/morello.h"

#define FPCR_MODES 22

union number {
    uint64_t bits;
    float single;
    double twice;
};

static unsigned width_of(uint32_t word)
{
    return 32 << bit(word, 22);
}

static uint64_t bits_of(const struct machine *m, uint32_t word, unsigned number)
{
    return (uint64_t)m->vectors[number] & ones(width_of(word));
}

static double value_of(uint64_t bits, unsigned width)
{
    union number number = {bits};
    return width == 64 ? number.twice : number.single;
}

/*
 * Any mode but the default for rounding, flushing or NaNs stops the program, rather than give a
 * wrong answer.
 */
static void require_default_modes(struct machine *m, uint32_t word)
{
    if (field(m->controls[FPCR], FPCR_MODES, 4))
        morello_undefined(m, word);
}

static double operand(struct machine *m, uint32_t word, unsigned number)
{
    require_default_modes(m, word);
    return value_of(bits_of(m, word, number), width_of(word));
}

static uint64_t sign_bit(unsigned width)
{
    return UINT64_C(1) << (width - 1);
}

static uint64_t quiet_bit(unsigned width)
{
    return UINT64_C(1) << (width == 64 ? 51 : 22);
}

static uint64_t encoded(double value, unsigned width)
{
    union number number = {0};
    if (width == 64)
        number.twice = value;
    else
        number.single = (float)value;
    return number.bits;
}

static bool is_signalling(uint64_t bits, unsigned width)
{
    return isnan(value_of(bits, width)) && !(bits & quiet_bit(width));
}

/* Arm passes on the first signalling NaN, else the first quiet one, else makes a positive one. */
static uint64_t outcome(double value, unsigned width, const uint64_t *inputs, unsigned count)
{
    if (!isnan(value))
        return encoded(value, width);
    for (unsigned i = 0; i < 2 * count; i++)
        if (i < count ? is_signalling(inputs[i], width) : isnan(value_of(inputs[i - count], width)))
            return inputs[i < count ? i : i - count] | quiet_bit(width);
    return encoded(INFINITY, width) | quiet_bit(width);
}

/* Numbered as the instructions encode them: to even, up, down, to zero, and ties away. */
static double rounded(double value, unsigned mode)
{
    static double (*const ways[8])(double) = {rint, ceil, floor, trunc, round, rint, rint, rint};
    return ways[mode](value);
}

static void change_sign(struct machine *m, uint32_t word)
{
    uint64_t bits = bits_of(m, word, rn(word)), sign = sign_bit(width_of(word));
    m->vectors[rd(word)] = bit(word, 15) ? bits & ~sign : bit(word, 16) ? bits ^ sign : bits;
}

static void root_or_round(struct machine *m, uint32_t word)
{
    uint64_t input = bits_of(m, word, rn(word));
    double a = operand(m, word, rn(word));
    m->vectors[rd(word)] = outcome(bit(word, 18) ? rounded(a, field(word, 15, 3)) : sqrt(a),
                                   width_of(word), &input, 1);
}

static void change_precision(struct machine *m, uint32_t word)
{
    m->vectors[rd(word)] = encoded(operand(m, word, rn(word)), 32 << bit(word, 15));
}

static double extreme(double a, double b, bool least)
{
    bool is_less = a < b || (a == b && signbit(a));
    return isunordered(a, b) ? NAN : is_less == least ? a : b;
}

static void binary(struct machine *m, uint32_t word)
{
    unsigned width = width_of(word), operation = field(word, 12, 4);
    const uint64_t inputs[] = {bits_of(m, word, rn(word)), bits_of(m, word, rm(word))};
    double a = operand(m, word, rn(word)), b = operand(m, word, rm(word));
    const double results[] = {a * b,
                              a / b,
                              a + b,
                              a - b,
                              extreme(a, b, false),
                              extreme(a, b, true),
                              extreme(isnan(a) ? b : a, isnan(b) ? a : b, false),
                              extreme(isnan(a) ? b : a, isnan(b) ? a : b, true),
                              a * b};
    bool signals = is_signalling(inputs[0], width) || is_signalling(inputs[1], width);
    m->vectors[rd(word)] = outcome(signals ? NAN : results[operation], width, inputs, 2) ^
                           (operation == 8 ? sign_bit(width) : 0);
}

static void multiply_add(struct machine *m, uint32_t word)
{
    unsigned width = width_of(word);
    const uint64_t inputs[] = {bits_of(m, word, ra(word)) ^ (bit(word, 21) ? sign_bit(width) : 0),
                               bits_of(m, word, rn(word)) ^
                                   (bit(word, 21) != bit(word, 15) ? sign_bit(width) : 0),
                               bits_of(m, word, rm(word))};
    double c = value_of(inputs[0], width), a = value_of(inputs[1], width),
           b = operand(m, word, rm(word));
    bool is_invalid =
        ((a == 0 && isinf(b)) || (isinf(a) && b == 0)) && !is_signalling(inputs[0], width);
    m->vectors[rd(word)] = outcome(width == 64 ? fma(a, b, c) : fmaf((float)a, (float)b, (float)c),
                                   width, inputs, is_invalid ? 0 : 3);
}

static unsigned order(double a, double b)
{
    return a < b ? FLAG_N : a == b ? FLAG_Z | FLAG_C : a > b ? FLAG_C : FLAG_C | FLAG_V;
}

static void compare(struct machine *m, uint32_t word)
{
    set_flags(m, order(operand(m, word, rn(word)), bit(word, 3) ? 0 : operand(m, word, rm(word))));
}

static void compare_if(struct machine *m, uint32_t word)
{
    set_flags(m, morello_condition_holds(m, field(word, 12, 4))
                     ? order(operand(m, word, rn(word)), operand(m, word, rm(word)))
                     : field(word, 0, 4));
}

static void select_if(struct machine *m, uint32_t word)
{
    m->vectors[rd(word)] =
        bits_of(m, word, morello_condition_holds(m, field(word, 12, 4)) ? rn(word) : rm(word));
}

/* A sign, three bits of exponent and four of mantissa. */
static void move_immediate(struct machine *m, uint32_t word)
{
    double value = ldexp(16 + field(word, 13, 4), (int)signed_field(word, 17, 3) - 3);
    m->vectors[rd(word)] = encoded(bit(word, 20) ? -value : value, width_of(word));
}

/* The fixed-point forms are those without bit 21. */
static int fraction_bits(struct machine *m, uint32_t word)
{
    int count = bit(word, 21) ? 0 : 64 - (int)field(word, 10, 6);
    if (count > 32 << bit(word, 31))
        morello_undefined(m, word);
    return count;
}

static void convert_integer(struct machine *m, uint32_t word, __int128 value)
{
    require_default_modes(m, word);
    double whole = bit(word, 22) ? (double)value : (float)value;
    m->vectors[rd(word)] = encoded(ldexp(whole, -fraction_bits(m, word)), width_of(word));
}

static void from_integer(struct machine *m, uint32_t word)
{
    convert_integer(m, word, widened(get_x(m, rn(word)), 32 << bit(word, 31), !bit(word, 16)));
}

static void from_integer_in_vector(struct machine *m, uint32_t word)
{
    convert_integer(m, word, widened(bits_of(m, word, rn(word)), width_of(word), !bit(word, 29)));
}

/* What does not fit saturates. */
static void to_integer(struct machine *m, uint32_t word)
{
    unsigned width = 32 << bit(word, 31);
    __int128 most = ones(width - !bit(word, 16)), least = bit(word, 16) ? 0 : -most - 1;
    double value = rounded(ldexp(operand(m, word, rn(word)), fraction_bits(m, word)),
                           bit(word, 18) ? 4 : field(word, 19, 2));
    __int128 result = isnan(value)             ? 0
                      : value >= (double)most  ? most
                      : value <= (double)least ? least
                                               : (__int128)value;
    set_x(m, rd(word), (uint64_t)result & ones(width));
}

static void move_bits(struct machine *m, uint32_t word)
{
    if (bit(word, 16))
        m->vectors[rd(word)] = get_x(m, rn(word)) & ones(width_of(word));
    else
        set_x(m, rd(word), bits_of(m, word, rn(word)));
}

const struct instruction morello_floating_instructions[] = {
    {"00011110 0.1 00001 110000 ..... .....", "fsqrt", root_or_round},
    {"00011110 0.1 0000. .10000 ..... .....", "fmov/fabs/fneg", change_sign},
    {"00011110 001 00010 110000 ..... .....", "fcvt", change_precision},
    {"00011110 011 00010 010000 ..... .....", "fcvt", change_precision},
    {"00011110 0.1 00110 110000 ..... .....", "?", morello_undefined},
    {"00011110 0.1 001.. .10000 ..... .....", "frint", root_or_round},
    {"00011110 0.1 ..... 0...10 ..... .....", "fmul/fdiv/fadd/...", binary},
    {"00011110 0.1 ..... 100010 ..... .....", "fnmul", binary},
    {"00011111 0.. ..... ...... ..... .....", "fmadd/fmsub", multiply_add},
    {"00011110 0.1 ..... 001000 ..... ..000", "fcmp", compare},
    {"00011110 0.1 ..... ....01 ..... .....", "fccmp", compare_if},
    {"00011110 0.1 ..... ....11 ..... .....", "fcsel", select_if},
    {"00011110 0.1 ..... ...100 00000 .....", "fmov immediate", move_immediate},
    {".0011110 0.1 0001. 000000 ..... .....", "scvtf/ucvtf", from_integer},
    {".0011110 0.0 0001. ...... ..... .....", "scvtf/ucvtf fixed", from_integer},
    {".0011110 0.0 1100. ...... ..... .....", "fcvtz fixed", to_integer},
    {"01.11110 0.1 00001 110110 ..... .....", "scvtf/ucvtf scalar", from_integer_in_vector},
    {".0011110 0.1 ..00. 000000 ..... .....", "fcvtz/fcvtn/...", to_integer},
    {".0011110 0.1 0010. 000000 ..... .....", "fcvta", to_integer},
    {"00011110 001 0011. 000000 ..... .....", "fmov w", move_bits},
    {"10011110 011 0011. 000000 ..... .....", "fmov x", move_bits},
    {0},
};
