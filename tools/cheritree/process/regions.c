#include "tools/cheritree/process/regions.h"

#include <string.h>

static void join_overlaps(region_list *layer)
{
    list_sort_by(layer, compare_ranges);
    size_t kept = 0;
    list_each (region, layer) {
        struct region *last = kept ? &layer->items[kept - 1] : NULL;
        if (last && region->start < last->end)
            last->end = region->end > last->end ? region->end : last->end;
        else if (region->start < region->end)
            layer->items[kept++] = *region;
    }
    layer->count = kept;
}

/*
 * Copies what the map has between two addresses. `next` is the map's first region that may lie
 * there.
 */
static void keep_between(region_list *painted, const region_list *map, size_t *next, uint64_t start,
                         uint64_t end)
{
    for (; *next < map->count && map->items[*next].start < end; ++*next) {
        struct region part = map->items[*next];
        part.start = part.start > start ? part.start : start;
        part.end = part.end < end ? part.end : end;
        if (part.start < part.end)
            list_add(painted, part);
        if (map->items[*next].end > end)
            break;
    }
}

void regions_paint(region_list *map, region_list *layer)
{
    join_overlaps(layer);
    region_list painted = {0};
    size_t next = 0;
    uint64_t at = 0;
    list_each (region, layer) {
        keep_between(&painted, map, &next, at, region->start);
        list_add(&painted, *region);
        at = region->end;
    }
    keep_between(&painted, map, &next, at, UINT64_MAX);
    free(map->items);
    free(layer->items);
    *map = painted;
    *layer = (region_list){0};
}

void regions_cut(region_list *map, uint64_t address)
{
    list_grow(map, 1);
    struct region *region = range_at(map, address);
    if (!region || region->start == address)
        return;
    memmove(region + 1, region, (size_t)(list_end(map) - region) * sizeof *region);
    map->count++;
    region[0].end = region[1].start = address;
}
