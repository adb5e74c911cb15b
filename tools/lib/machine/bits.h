/* Fields of instructions and capabilities. Widths run from 1 to 64. */
#ifndef MACHINE_BITS_H
#define MACHINE_BITS_H

#include <stdbool.h>
#include <stdint.h>

#define USUALLY(condition) __builtin_expect(!!(condition), 1)

typedef unsigned __int128 uint128;

static inline uint64_t ones(unsigned width)
{
    return width >= 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1;
}

static inline uint64_t field(uint64_t word, unsigned low, unsigned width)
{
    return word >> low & ones(width);
}

static inline bool bit(uint64_t word, unsigned position)
{
    return word >> position & 1;
}

static inline uint64_t with_field(uint64_t word, unsigned low, unsigned width, uint64_t value)
{
    return (word & ~(ones(width) << low)) | (value & ones(width)) << low;
}

static inline uint64_t sign_extend(uint64_t value, unsigned width)
{
    uint64_t sign = ones(width) ^ ones(width) >> 1;
    return ((value & ones(width)) ^ sign) - sign;
}

static inline uint64_t signed_field(uint64_t word, unsigned low, unsigned width)
{
    return sign_extend(word >> low, width);
}

static inline __int128 widened(uint64_t value, unsigned width, bool is_signed)
{
    return is_signed ? (__int128)(int64_t)sign_extend(value, width) : value & ones(width);
}

static inline uint64_t saturated(uint128 value)
{
    return value > UINT64_MAX ? UINT64_MAX : (uint64_t)value;
}

#endif
