/*
 * CHERI Concentrate. Base and top are floating-point numbers that share an exponent and borrow
 * their upper bits from the address. From bit 0, the metadata holds the base's mantissa, the top's
 * without its two highest bits, and one bit for large objects. For those, the three lowest bits of
 * each mantissa hold half of the exponent instead.
 */
#include "tools/lib/machine/capability.h"

#define EXPONENT_HALF_BITS 3
#define MORELLO_ADDRESS_BITS 56
#define MORELLO_NULL_EXPONENT 63
#define RISCV_NULL_EXPONENT 52

const struct capability_format riscv_format = {14, 18, 16, false, 0};
const struct capability_format colored_format = {14, 21, 14, false, 0};
const struct capability_format morello_format = MORELLO_FORMAT;

struct compressed {
    uint64_t base, top;
    unsigned exponent;
    bool is_large;
};

static unsigned largest_exponent(const struct capability_format *format)
{
    return 66 - format->mantissa_bits;
}

/* Exponents are stored so that zero bits mean the whole address space. */
static uint64_t exponent_bits(const struct capability_format *format, unsigned exponent)
{
    return (exponent & 7) | (uint64_t)(exponent >> EXPONENT_HALF_BITS) << format->mantissa_bits;
}

static uint64_t inverted_bits(const struct capability_format *format, bool is_large)
{
    if (format->is_morello)
        return is_large ? exponent_bits(format, MORELLO_NULL_EXPONENT) : 0;
    return exponent_bits(format, RISCV_NULL_EXPONENT);
}

static struct compressed unpack(const struct capability_format *format, uint64_t metadata)
{
    unsigned width = format->mantissa_bits, low = width - 2;
    struct compressed c = {.is_large = !bit(metadata, width + low)};
    metadata ^= inverted_bits(format, c.is_large);
    c.base = field(metadata, 0, width);
    c.top = field(metadata, width, low);
    if (c.is_large) {
        c.exponent = (c.top & 7) << EXPONENT_HALF_BITS | (c.base & 7);
        c.base &= ~7;
        c.top &= ~7;
    }
    bool carries = c.top < field(c.base, 0, low);
    c.top = with_field(c.top, low, 2, (c.base >> low) + c.is_large + carries);
    return c;
}

static uint64_t pack(const struct capability_format *format, uint64_t metadata, struct compressed c)
{
    unsigned width = format->mantissa_bits, low = width - 2;
    uint64_t bits = field(c.base, 0, width) | field(c.top, 0, low) << width |
                    exponent_bits(format, c.exponent) | (uint64_t)!c.is_large << (width + low);
    return with_field(metadata, 0, type_position(format), bits ^ inverted_bits(format, c.is_large));
}

static uint64_t without_flags(const struct capability_format *format, uint64_t address)
{
    return format->is_morello ? sign_extend(address, MORELLO_ADDRESS_BITS) : address;
}

static bool borrows_from_address(const struct capability_format *format, unsigned exponent)
{
    return exponent + format->mantissa_bits < 64;
}

static bool is_invalid(const struct capability_format *format, unsigned exponent)
{
    return format->is_morello && exponent > largest_exponent(format) &&
           exponent != MORELLO_NULL_EXPONENT;
}

struct capability root_capability(const struct capability_format *format)
{
    return (struct capability){0, ~ones(64 - format->permission_bits) | format->root_bounds, true};
}

struct bounds bounds_of(const struct capability_format *format, struct capability capability)
{
    struct compressed c = unpack(format, capability.metadata);
    unsigned width = format->mantissa_bits, largest = largest_exponent(format);
    if (c.exponent > largest && format->is_morello)
        return (struct bounds){(uint128)1 << 64, 0, !is_invalid(format, c.exponent)};
    unsigned exponent = c.exponent > largest ? largest : c.exponent;

    /* The window in which the address may lie starts an eighth below the base. */
    uint64_t address = without_flags(format, capability.address) >> exponent;
    uint64_t edge = ((c.base >> (width - 3)) - 1) % 8 << (width - 3);
    uint128 window = (uint128)(address >> width) - (field(address, 0, width) < edge);
    uint64_t base = (uint64_t)(((window + (c.base < edge)) << width | c.base) << exponent);
    uint128 top = ((window + (c.top < edge)) << width | c.top) << exponent;
    top &= ((uint128)1 << 65) - 1;
    /* A window that wraps around the address space leaves bit 64 wrong. */
    if (exponent < largest - 1 && ((uint64_t)(top >> 63) - (base >> 63)) % 4 > 1)
        top ^= (uint128)1 << 64;
    return (struct bounds){top, base, true};
}

bool is_subset(const struct capability_format *format, struct capability inner,
               struct capability outer)
{
    struct bounds in = bounds_of(format, inner), out = bounds_of(format, outer);
    return in.is_valid && out.is_valid && in.base >= out.base && in.top <= out.top &&
           permits(format, outer, permissions_of(format, inner));
}

static bool changes_half(const struct capability_format *format, unsigned exponent, uint64_t from,
                         uint64_t to)
{
    return format->is_morello && borrows_from_address(format, exponent) &&
           bit(from ^ to, MORELLO_ADDRESS_BITS - 1);
}

struct capability with_address(const struct capability_format *format, struct capability capability,
                               uint64_t address)
{
    struct capability moved = capability;
    moved.address = address;
    struct bounds before = bounds_of(format, capability), after = bounds_of(format, moved);
    unsigned exponent = unpack(format, capability.metadata).exponent;
    return tagged_only_if(before.is_valid && before.base == after.base && before.top == after.top &&
                              !changes_half(format, exponent, capability.address, address),
                          moved);
}

static bool stays_in_window(const struct capability_format *format, struct compressed c,
                            uint64_t address, uint64_t distance)
{
    unsigned width = format->mantissa_bits;
    if (!borrows_from_address(format, c.exponent))
        return !is_invalid(format, c.exponent);
    int64_t windows = (int64_t)distance >> (c.exponent + width);
    uint64_t steps = field(distance, c.exponent, width);
    uint64_t edge = ((c.base >> (width - 3)) - 1) << (width - 3);
    uint64_t room = field(edge - (address >> c.exponent), 0, width);
    return windows == 0 ? steps < field(room - 1, 0, width)
                        : windows == -1 && room && steps >= room;
}

struct capability moved_by(const struct capability_format *format, struct capability capability,
                           uint64_t distance)
{
    struct compressed c = unpack(format, capability.metadata);
    uint64_t from = capability.address;
    capability.address += distance;
    return tagged_only_if(
        stays_in_window(format, c, without_flags(format, from), without_flags(format, distance)) &&
            !changes_half(format, c.exponent, from, capability.address),
        capability);
}

static struct compressed compress(const struct capability_format *format, uint64_t base,
                                  uint128 length)
{
    unsigned width = format->mantissa_bits;
    if (is_small_length(format, length))
        return (struct compressed){base, base + (uint64_t)length, 0, false};
    uint64_t excess = (uint64_t)(length >> (width - 1));
    /* Rounding outwards may overflow the length's mantissa, and then takes one more round. */
    for (unsigned exponent = excess ? 64 - __builtin_clzll(excess) : 0;; exponent++) {
        unsigned lost = exponent + EXPONENT_HALF_BITS;
        uint128 low = (uint128)base >> lost, high = (base + length + ones(lost)) >> lost;
        if ((high - low) >> (width - 1 - EXPONENT_HALF_BITS) == 0)
            return (struct compressed){low << EXPONENT_HALF_BITS, high << EXPONENT_HALF_BITS,
                                       exponent, true};
    }
}

static uint64_t lost_bits(struct compressed c)
{
    return c.is_large ? ones(c.exponent + EXPONENT_HALF_BITS) : 0;
}

struct capability with_length(const struct capability_format *format, struct capability capability,
                              uint128 length, bool exactly)
{
    bool borrowed = borrows_from_address(format, unpack(format, capability.metadata).exponent);
    uint64_t plain = without_flags(format, capability.address);
    uint64_t base = borrowed ? plain : capability.address;
    struct compressed c = compress(format, base, length);
    bool fits = bounds_hold(bounds_of(format, capability), base, length);
    bool is_exact = ((base | (base + (uint64_t)length)) & lost_bits(c)) == 0;
    bool loses_flags = borrows_from_address(format, c.exponent) && base != plain;
    capability.metadata = pack(format, capability.metadata, c);
    return tagged_only_if(fits && (is_exact || !exactly) && !loses_flags, capability);
}

__attribute__((flatten)) struct capability with_small_length(const struct capability_format *format,
                                                             struct capability capability,
                                                             uint64_t length)
{
    struct compressed c = {capability.address, capability.address + length, 0, false};
    capability.metadata = pack(format, capability.metadata, c);
    return capability;
}

uint64_t alignment_mask(const struct capability_format *format, uint64_t length)
{
    /* Morello defines it by an object whose top is the last address, which is not aligned. */
    return ~lost_bits(compress(format, format->is_morello ? ~length : 0, length));
}

uint64_t representable_length(const struct capability_format *format, uint64_t length)
{
    uint64_t mask = alignment_mask(format, length);
    return (length + ~mask) & mask;
}
