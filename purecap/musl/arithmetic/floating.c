/*
 * IEEE 754 arithmetic on integers, for cloison-cc's code: every format on RISC-V, and long double
 * on Morello. It rounds to nearest, raises no flags, and gives one NaN for every invalid result.
 */
#include <stdbool.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))

/* Where a mantissa's leading bit stands, with room above for a carry and below for rounding. */
#define POINT 125

typedef unsigned __int128 wide;

/* As the compiler tests them. */
enum relation {
    EQUAL = 1,
    GREATER = 2,
    LESS = 4,
    UNORDERED = 8,
};

struct format {
    int bits, fraction_bits;
};

/* A finite one is mantissa * 2^(exponent - POINT). */
struct number {
    wide mantissa;
    int exponent;
    bool is_negative, is_infinite, is_nan;
};

INLINE int highest_exponent(struct format format)
{
    return (1 << (format.bits - format.fraction_bits - 1)) - 1;
}

INLINE wide infinity(struct format format)
{
    return (wide)highest_exponent(format) << format.fraction_bits;
}

INLINE wide magnitude(struct format format, wide bits)
{
    return bits & (((wide)1 << (format.bits - 1)) - 1);
}

/* The lowest bit remembers whether any that were lost were set. */
INLINE wide shifted_right(wide value, int count)
{
    return count >= 128 ? value != 0 : value >> count | (value >> count << count != value);
}

INLINE struct number normalized(struct number number)
{
    for (; number.mantissa >> (POINT + 1); number.exponent++)
        number.mantissa = shifted_right(number.mantissa, 1);
    if (number.mantissa == 0 || number.mantissa >> POINT)
        return number;
    for (; number.mantissa >> (POINT - 15) == 0; number.exponent -= 16)
        number.mantissa <<= 16;
    for (; number.mantissa >> POINT == 0; number.exponent--)
        number.mantissa <<= 1;
    return number;
}

INLINE struct number unpacked(struct format format, wide bits)
{
    wide size = magnitude(format, bits), one = (wide)1 << format.fraction_bits;
    int biased = (int)(size >> format.fraction_bits);
    struct number number = {
        .mantissa = ((size & (one - 1)) | (biased ? one : 0)) << (POINT - format.fraction_bits),
        .exponent = (biased ?: 1) - highest_exponent(format) / 2,
        .is_negative = size != bits,
        .is_infinite = size == infinity(format),
        .is_nan = size > infinity(format),
    };
    return biased ? number : normalized(number);
}

INLINE wide packed(struct format format, struct number number)
{
    wide sign = (wide)number.is_negative << (format.bits - 1);
    if (number.is_nan)
        return infinity(format) | (wide)1 << (format.fraction_bits - 1);
    if (number.mantissa == 0 && !number.is_infinite)
        return sign;
    number = normalized(number);
    int biased = number.exponent + highest_exponent(format) / 2,
        dropped = POINT - format.fraction_bits;
    if (number.is_infinite || biased >= highest_exponent(format))
        return sign | infinity(format);
    if (biased < 1) {
        number.mantissa = shifted_right(number.mantissa, 1 - biased);
        biased = 1;
    }
    wide below_half = ((wide)1 << (dropped - 1)) - 1, is_odd = number.mantissa >> dropped & 1;
    /* The leading bit, and any carry out of the rounding, add to the exponent. */
    return sign | (((wide)(biased - 1) << format.fraction_bits) +
                   ((number.mantissa + below_half + is_odd) >> dropped));
}

INLINE struct number sum(struct number a, struct number b)
{
    bool subtracts = a.is_negative != b.is_negative;
    a.is_nan |= b.is_nan || (a.is_infinite && b.is_infinite && subtracts);
    if (a.is_nan || a.is_infinite)
        return a;
    if (b.mantissa)
        b.mantissa = shifted_right(b.mantissa, a.exponent - b.exponent);
    a.mantissa = subtracts ? a.mantissa - b.mantissa : a.mantissa + b.mantissa;
    a.is_negative &= a.mantissa || !subtracts;
    return a;
}

INLINE wide add(struct format format, wide a, wide b)
{
    bool is_ordered = magnitude(format, a) >= magnitude(format, b);
    return packed(format,
                  sum(unpacked(format, is_ordered ? a : b), unpacked(format, is_ordered ? b : a)));
}

/* The upper half of the product, whose lowest bit stands for the lower half too. */
INLINE wide upper_product(wide a, wide b)
{
    wide a_low = (uint64_t)a, b_low = (uint64_t)b, a_high = a >> 64, b_high = b >> 64;
    wide low = a_low * b_low, one_cross = a_high * b_low + (low >> 64);
    wide middle = a_low * b_high + (uint64_t)one_cross;
    return (a_high * b_high + (one_cross >> 64) + (middle >> 64)) | ((uint64_t)(middle | low) != 0);
}

INLINE struct number product(struct number a, struct number b)
{
    return (struct number){
        .mantissa = upper_product(a.mantissa << 2, b.mantissa << 1),
        .exponent = a.exponent + b.exponent,
        .is_negative = a.is_negative != b.is_negative,
        .is_infinite = a.is_infinite || b.is_infinite,
        .is_nan = a.is_nan || b.is_nan || (a.is_infinite && !b.mantissa) ||
                  (b.is_infinite && !a.mantissa),
    };
}

INLINE struct number quotient(struct format format, struct number a, struct number b)
{
    /* One more than rounding needs, since the first may be zero. */
    int digits = format.fraction_bits + 4;
    wide result = 0, rest = b.is_infinite ? 0 : a.mantissa;
    for (int i = 0; i < digits; i++, rest <<= 1) {
        result <<= 1;
        if (rest >= b.mantissa)
            rest -= b.mantissa, result |= 1;
    }
    return (struct number){
        .mantissa = result << (POINT + 1 - digits) | (rest != 0),
        .exponent = a.exponent - b.exponent,
        .is_negative = a.is_negative != b.is_negative,
        .is_infinite = a.is_infinite || !b.mantissa,
        .is_nan = a.is_nan || b.is_nan || (a.is_infinite && b.is_infinite) ||
                  (!a.mantissa && !b.mantissa),
    };
}

INLINE enum relation compare(struct format format, wide a, wide b)
{
    wide a_size = magnitude(format, a), b_size = magnitude(format, b);
    if (a_size > infinity(format) || b_size > infinity(format))
        return UNORDERED;
    if (a == b || (a_size | b_size) == 0)
        return EQUAL;
    bool is_negative = a != a_size;
    bool is_less = is_negative != (b != b_size) ? is_negative : (a_size < b_size) != is_negative;
    return is_less ? LESS : GREATER;
}

INLINE struct number from_integer(wide size, bool is_negative)
{
    return (struct number){.mantissa = size, .exponent = POINT, .is_negative = is_negative};
}

/* C leaves it undefined if the number does not fit. */
INLINE wide to_integer(struct number number)
{
    int count = number.exponent - POINT;
    wide size = count < -POINT || count > 2 ? 0
                : count < 0                 ? number.mantissa >> -count
                                            : number.mantissa << count;
    return number.is_negative ? -size : size;
}

#define FORMAT(bits) ((struct format){bits, bits == 32 ? 23 : bits == 64 ? 52 : 112})

#define DEFINE_RESIZE(from, from_type, to, to_type)                                                \
    to_type __soft_resize##from##_to##to(from_type a)                                              \
    {                                                                                              \
        return packed(FORMAT(to), unpacked(FORMAT(from), a));                                      \
    }

#define DEFINE_OPERATIONS(bits, type)                                                              \
    type __soft_add##bits(type a, type b)                                                          \
    {                                                                                              \
        return add(FORMAT(bits), a, b);                                                            \
    }                                                                                              \
    type __soft_multiply##bits(type a, type b)                                                     \
    {                                                                                              \
        return packed(FORMAT(bits),                                                                \
                      product(unpacked(FORMAT(bits), a), unpacked(FORMAT(bits), b)));              \
    }                                                                                              \
    type __soft_divide##bits(type a, type b)                                                       \
    {                                                                                              \
        return packed(FORMAT(bits), quotient(FORMAT(bits), unpacked(FORMAT(bits), a),              \
                                             unpacked(FORMAT(bits), b)));                          \
    }                                                                                              \
    int __soft_compare##bits(type a, type b)                                                       \
    {                                                                                              \
        return compare(FORMAT(bits), a, b);                                                        \
    }                                                                                              \
    type __soft_from_signed##bits(__int128 a)                                                      \
    {                                                                                              \
        return packed(FORMAT(bits), from_integer(a < 0 ? -(wide)a : (wide)a, a < 0));              \
    }                                                                                              \
    type __soft_from_unsigned##bits(wide a)                                                        \
    {                                                                                              \
        return packed(FORMAT(bits), from_integer(a, false));                                       \
    }                                                                                              \
    wide __soft_to_integer##bits(type a)                                                           \
    {                                                                                              \
        return to_integer(unpacked(FORMAT(bits), a));                                              \
    }

DEFINE_OPERATIONS(32, uint32_t)
DEFINE_OPERATIONS(64, uint64_t)
DEFINE_OPERATIONS(128, wide)
DEFINE_RESIZE(32, uint32_t, 64, uint64_t)
DEFINE_RESIZE(32, uint32_t, 128, wide)
DEFINE_RESIZE(64, uint64_t, 32, uint32_t)
DEFINE_RESIZE(64, uint64_t, 128, wide)
DEFINE_RESIZE(128, wide, 32, uint32_t)
DEFINE_RESIZE(128, wide, 64, uint64_t)
