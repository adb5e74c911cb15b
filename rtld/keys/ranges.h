/* Which region each keyed page belongs to. All of it needs keys_lock or keys_begin_reading. */
#ifndef KEYS_RANGES_H
#define KEYS_RANGES_H

#include "base/sys.h"
#include "formats/debug.h"

/* In pages: a sweep of the heap would take an address for a pointer. */
struct page_range {
    uint64_t first, end;
    uint32_t region;
    int protection;
};

static inline uintptr_t range_low(const struct page_range *range)
{
    return range->first * PAGE_BYTES;
}

static inline uintptr_t range_high(const struct page_range *range)
{
    return range->end * PAGE_BYTES;
}

/* The first that ends above the address, or NULL. Any change invalidates it. */
const struct page_range *range_from(uintptr_t address);
const struct page_range *range_after(const struct page_range *range);
/* The one that holds the address, or NULL. */
const struct page_range *range_at(uintptr_t address);

/* The runtime's own state is in no range. */
#define NO_REGION UINT32_MAX
uint32_t range_region_locked(uintptr_t address);
/* The same, for a caller that has no lock. */
uint32_t range_region_at(uintptr_t address);

/* These change the table alone. Both ends are rounded outwards. */
void ranges_put(uintptr_t low, uintptr_t high, uint32_t region, int protection);
void ranges_remove(uintptr_t low, uintptr_t high);

void ranges_describe(struct debug_keys *keys);

#endif
