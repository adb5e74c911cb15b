/*
 * Decoding a capability's bounds takes longer than the rest of an instruction. They are the same
 * for every address from its base to its top, so they are kept by its metadata.
 */
#ifndef MACHINE_KNOWN_BOUNDS_H
#define MACHINE_KNOWN_BOUNDS_H

#include <stddef.h>

#include "tools/lib/machine/capability.h"

#define KNOWN_BOUNDS_BITS 10

/* Only the part of the bounds below PLAIN_ADDRESSES. */
struct known_bounds {
    uint64_t metadata, base, length;
    uint32_t permissions, type;
};

/* For one format. It starts zeroed. */
struct bounds_cache {
    struct known_bounds entries[1 << KNOWN_BOUNDS_BITS];
};

static inline struct known_bounds *bounds_entry(struct bounds_cache *cache, uint64_t metadata)
{
    return &cache->entries[metadata * 0x9e3779b97f4a7c15 >> (64 - KNOWN_BOUNDS_BITS)];
}

/* From the base to the top, both included. */
static inline bool known_to_span(const struct known_bounds *known, uint64_t address)
{
    return address - known->base <= known->length;
}

static inline bool known_to_hold(const struct known_bounds *known, uint64_t address, uint64_t size)
{
    return known_to_span(known, address) && size <= known->length - (address - known->base);
}

/* NULL if they have not been learnt, and always if the address lies outside them. */
static inline const struct known_bounds *known_bounds(struct bounds_cache *cache,
                                                      struct capability capability)
{
    const struct known_bounds *known = bounds_entry(cache, capability.metadata);
    return known->metadata == capability.metadata && known_to_span(known, capability.address)
               ? known
               : NULL;
}

/* Whether it is tagged, has no type, and allows the access. False may only mean "not known". */
static inline bool known_to_allow(struct bounds_cache *cache, struct capability capability,
                                  uint64_t address, uint64_t size, uint32_t permissions)
{
    const struct known_bounds *known = known_bounds(cache, capability);
    return USUALLY(capability.tag && known && known->type == TYPE_UNSEALED &&
                   !(permissions & ~known->permissions) && known_to_hold(known, address, size));
}

/* Whether it can be given that address with no other change. False may only mean "not known". */
static inline bool known_to_reach(struct bounds_cache *cache, struct capability capability,
                                  uint64_t address)
{
    const struct known_bounds *known = known_bounds(cache, capability);
    return USUALLY(!capability.tag ||
                   (known && known->type == TYPE_UNSEALED && known_to_span(known, address)));
}

/* As bounds_of, and keeps them. */
struct bounds learn_bounds(struct bounds_cache *cache, const struct capability_format *format,
                           struct capability capability);
/* As bounds_hold of its bounds, whatever its tag and type. */
bool cached_bounds_hold(struct bounds_cache *cache, const struct capability_format *format,
                        struct capability capability, uint64_t address, uint64_t size);

/* As moved_by, with_address and with_length. */
struct capability cached_moved_by(struct bounds_cache *cache,
                                  const struct capability_format *format,
                                  struct capability capability, uint64_t distance);
struct capability cached_with_address(struct bounds_cache *cache,
                                      const struct capability_format *format,
                                      struct capability capability, uint64_t address);
struct capability cached_with_length(struct bounds_cache *cache,
                                     const struct capability_format *format,
                                     struct capability capability, uint64_t length, bool exactly);

#endif
