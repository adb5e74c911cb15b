#include "rtld/blocks/find.h"

uintptr_t space_start;
struct pool pools[POOL_COUNT];
union record *color_records;
size_t colors_in_reach;
struct record_page (*record_pages)[OPEN_POOL_COUNT];

union record open_record_mended(union record seen, struct record_page page, size_t slot_size)
{
    if (!page.region || !seen.all)
        return seen;
    seen.extent = least(seen.extent, slot_size - 1);
    seen.allocated = site_is_of_region(seen.allocated, page.region) ? seen.allocated : page.site;
    seen.freed = site_exists(seen.freed) ? seen.freed : 0;
    return seen;
}

bool block_origin_of(uintptr_t address, struct block_origin *origin)
{
    struct block block;
    if (!block_find(address, &block))
        return false;
    struct site site = site_numbered(block.seen.allocated);
    *origin = (struct block_origin){block.start, site.return_address, block.size, site.compartment};
    return true;
}
