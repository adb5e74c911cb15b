#include "rtld/blocks/find.h"

uintptr_t space_start;
struct pool pools[POOL_COUNT];
union record *color_records;
size_t colors_in_reach;

bool block_origin_of(uintptr_t address, struct block_origin *origin)
{
    struct block block;
    if (!block_find(address, &block))
        return false;
    struct site site = site_numbered(block.seen.allocated);
    *origin = (struct block_origin){block.start, site.return_address, block.size, site.compartment};
    return true;
}
