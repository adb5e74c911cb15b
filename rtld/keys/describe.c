#include "rtld/keys/describe.h"

#include "rtld/keys/ranges.h"
#include "rtld/keys/regions.h"

_Static_assert(LEVEL_NONE == 0 && LEVEL_READ == 1 && LEVEL_WRITE == 2, "tools read these");

void keys_describe(struct debug_keys *keys)
{
    if (!keys_are_on)
        return;
    *keys = (struct debug_keys){
        .rights = (uintptr_t)&roles[0].rights,
        .rights_stride = 2 * sizeof *roles,
        .compartment_serves = DEBUG_FIELD(struct compartment, serves),

        .range_bytes = sizeof(struct page_range),
        .range_first = DEBUG_FIELD(struct page_range, first),
        .range_end = DEBUG_FIELD(struct page_range, end),
        .range_region = DEBUG_FIELD(struct page_range, region),

        .regions = (uintptr_t)regions,
        .region_bytes = sizeof *regions,
        .region_owner = DEBUG_FIELD(struct region, owner),
        .region_audience = DEBUG_FIELD(struct region, audience),
        .audience_levels = offsetof(struct audience, levels),
    };
    ranges_describe(keys);
}
