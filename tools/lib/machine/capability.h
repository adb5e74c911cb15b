/* 128-bit capabilities, kept as they are in memory: all zero is the null capability. */
#ifndef MACHINE_CAPABILITY_H
#define MACHINE_CAPABILITY_H

#include "tools/lib/machine/bits.h"

#define CAPABILITY_BYTES 16
/* Below this, no address has flags, or is near the end of a half of the address space. */
#define PLAIN_ADDRESSES (UINT64_C(1) << 48)

struct capability {
    uint64_t address, metadata;
    bool tag;
};

/* The metadata starts with the bounds, and the type follows them. Permissions come last. */
struct capability_format {
    unsigned mantissa_bits, type_bits, permission_bits;
    /* Morello: the address has a byte of flags, and some exponents are invalid. */
    bool is_morello;
    uint64_t root_bounds;
};

#define MORELLO_FORMAT                                                                             \
    {                                                                                              \
        16, 15, 18, true, 0x10005                                                                  \
    }

extern const struct capability_format riscv_format, colored_format, morello_format;

/* Values of the type field as stored, which on RISC-V is the complement of the object type. */
enum {
    TYPE_UNSEALED,
    TYPE_SENTRY,
    LAST_RESERVED_TYPE = 3,
};

struct bounds {
    uint128 top;
    uint64_t base;
    bool is_valid;
};

static inline struct capability integer(uint64_t value)
{
    return (struct capability){.address = value};
}

static inline struct capability tagged_only_if(bool condition, struct capability capability)
{
    capability.tag &= condition;
    return capability;
}

static inline bool capability_equal(struct capability a, struct capability b)
{
    return a.address == b.address && a.metadata == b.metadata && a.tag == b.tag;
}

static inline unsigned type_position(const struct capability_format *format)
{
    return 2 * format->mantissa_bits - 1;
}

static inline uint64_t type_of(const struct capability_format *format, struct capability capability)
{
    return field(capability.metadata, type_position(format), format->type_bits);
}

static inline struct capability with_type(const struct capability_format *format,
                                          struct capability capability, uint64_t type)
{
    capability.metadata =
        with_field(capability.metadata, type_position(format), format->type_bits, type);
    return capability;
}

static inline uint64_t permissions_of(const struct capability_format *format,
                                      struct capability capability)
{
    return capability.metadata >> (64 - format->permission_bits);
}

static inline bool permits(const struct capability_format *format, struct capability capability,
                           uint64_t permissions)
{
    return (permissions & ~permissions_of(format, capability)) == 0;
}

static inline struct capability without_permissions(const struct capability_format *format,
                                                    struct capability capability, uint64_t removed)
{
    capability.metadata &= ~(removed << (64 - format->permission_bits));
    return capability;
}

static inline bool bounds_hold(struct bounds bounds, uint64_t address, uint128 size)
{
    return bounds.is_valid && address >= bounds.base && address + size <= bounds.top;
}

static inline uint64_t length_of(struct bounds bounds)
{
    return saturated((bounds.top - bounds.base) & (((uint128)1 << 65) - 1));
}

/* Bounds of such a length are exact wherever they start. */
static inline bool is_small_length(const struct capability_format *format, uint128 length)
{
    return length >> (format->mantissa_bits - 2) == 0;
}

struct capability root_capability(const struct capability_format *format);
struct bounds bounds_of(const struct capability_format *format, struct capability capability);
/* Whether `inner` has no bounds or permissions beyond those of `outer`. */
bool is_subset(const struct capability_format *format, struct capability inner,
               struct capability outer);

/*
 * The next three clear the tag of a result that would reach further than the original. They do not
 * check whether it is sealed.
 */
struct capability with_address(const struct capability_format *format, struct capability capability,
                               uint64_t address);
/* Uses the hardware's quick test, which gives up a little before with_address does. */
struct capability moved_by(const struct capability_format *format, struct capability capability,
                           uint64_t distance);
/* From its address on, rounded outwards unless `exactly`. The length is at most 2^64. */
struct capability with_length(const struct capability_format *format, struct capability capability,
                              uint128 length, bool exactly);

/* As with_length, for a small length that is known to fit, at a plain address. */
struct capability with_small_length(const struct capability_format *format,
                                    struct capability capability, uint64_t length);

/* What a base and a length must be aligned to, as a mask, for bounds to be exact. */
uint64_t alignment_mask(const struct capability_format *format, uint64_t length);
uint64_t representable_length(const struct capability_format *format, uint64_t length);

#endif
