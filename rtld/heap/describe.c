#include "rtld/heap/describe.h"

#include "rtld/blocks/sites.h"
#include "rtld/heap/arenas.h"

static uint64_t mask_of(union record cleared)
{
    return ~cleared.all;
}

void heap_describe(struct debug_heap *heap)
{
    if (!space_start)
        return;
    union record state = {~0UL}, extent = state, site = state;
    state.state = extent.extent = site.allocated = 0;
    *heap = (struct debug_heap){
        .start = space_start,
        .size = SPACE_BYTES,
        .zone_bits = ZONE_BITS,

        .record_state = mask_of(state),
        .record_extent = mask_of(extent),
        .record_site = mask_of(site),
        .state_live = BLOCK_LIVE,

        .color_count = (uintptr_t)&colors_in_reach,
        .color_records = (uintptr_t)color_record(0),
        .color_alignment = BLOCK_ALIGNMENT,
        .window_colors = ARENA_PAGES,

        .pools = (uintptr_t)pools,
        .pool_count = POOL_COUNT,
        .pool_bytes = sizeof(struct pool),
        .pool_origin = DEBUG_FIELD(struct pool, origin),
        .pool_slot_size = DEBUG_FIELD(struct pool, slot_size),
        .pool_used = DEBUG_FIELD(struct pool, used),
        .pool_first_record = DEBUG_FIELD(struct pool, first_record),
        .pool_record_shift = DEBUG_FIELD(struct pool, record_shift),
        .pool_is_paged = DEBUG_FIELD(struct pool, is_paged),
    };
    colors_describe(heap);
    arenas_describe(heap);
    sites_describe(heap);
}
