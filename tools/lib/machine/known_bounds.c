#include "tools/lib/machine/known_bounds.h"

struct bounds learn_bounds(struct bounds_cache *cache, const struct capability_format *format,
                           struct capability capability)
{
    struct bounds bounds = bounds_of(format, capability);
    uint64_t top = bounds.top < PLAIN_ADDRESSES ? (uint64_t)bounds.top : PLAIN_ADDRESSES - 1;
    if (bounds.is_valid && bounds.base <= capability.address && capability.address <= top)
        *bounds_entry(cache, capability.metadata) =
            (struct known_bounds){capability.metadata, bounds.base, top - bounds.base,
                                  permissions_of(format, capability), type_of(format, capability)};
    return bounds;
}

bool cached_bounds_hold(struct bounds_cache *cache, const struct capability_format *format,
                        struct capability capability, uint64_t address, uint64_t size)
{
    const struct known_bounds *known = known_bounds(cache, capability);
    return (known && known_to_hold(known, address, size)) ||
           bounds_hold(learn_bounds(cache, format, capability), address, size);
}

static bool stays_inside(struct bounds_cache *cache, const struct capability_format *format,
                         struct capability capability, uint64_t address)
{
    const struct known_bounds *known = known_bounds(cache, capability);
    if (!known && capability.tag)
        learn_bounds(cache, format, capability);
    return !capability.tag || (known && known_to_span(known, address));
}

struct capability cached_moved_by(struct bounds_cache *cache,
                                  const struct capability_format *format,
                                  struct capability capability, uint64_t distance)
{
    if (!stays_inside(cache, format, capability, capability.address + distance))
        return moved_by(format, capability, distance);
    capability.address += distance;
    return capability;
}

struct capability cached_with_address(struct bounds_cache *cache,
                                      const struct capability_format *format,
                                      struct capability capability, uint64_t address)
{
    /* Code often points a little past its own bounds, on the way to its tables. */
    bool is_known =
        stays_inside(cache, format, capability, address) ||
        ((address | capability.address) < PLAIN_ADDRESSES && known_bounds(cache, capability) &&
         moved_by(format, capability, address - capability.address).tag);
    if (!is_known)
        return with_address(format, capability, address);
    capability.address = address;
    return capability;
}

struct capability cached_with_length(struct bounds_cache *cache,
                                     const struct capability_format *format,
                                     struct capability capability, uint64_t length, bool exactly)
{
    const struct known_bounds *known = known_bounds(cache, capability);
    if (known && is_small_length(format, length) &&
        known_to_hold(known, capability.address, length))
        return with_small_length(format, capability, length);
    if (!known)
        learn_bounds(cache, format, capability);
    return with_length(format, capability, length, exactly);
}
