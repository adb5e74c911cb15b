#include "tools/lib/address_map.h"

#include <stdlib.h>

#include "base/hash.h"

#define FEWEST_SLOT_BITS 6
#define FEWEST_VALUES 8

static struct address_slot *slot_for(const struct address_map *map, uint32_t address)
{
    size_t slot = hash_slot(address, map->slot_bits);
    while (map->slots[slot].number && map->slots[slot].address != address)
        slot = (slot + 1) & ((1UL << map->slot_bits) - 1);
    return &map->slots[slot];
}

static void make_room(struct address_map *map)
{
    struct address_slot *old = map->slots;
    size_t old_size = old ? 1UL << map->slot_bits : 0;
    map->slot_bits = old ? map->slot_bits + 2 : FEWEST_SLOT_BITS;
    map->slots = allocate_zeroed(sizeof *old << map->slot_bits);
    for (size_t i = 0; i < old_size; i++)
        if (old[i].number)
            *slot_for(map, old[i].address) = old[i];
    free(old);
}

void *address_map_get(const struct address_map *map, uint32_t address, size_t value_size)
{
    uint32_t number = map->slots ? slot_for(map, address)->number : 0;
    return number ? map->values.items + (number - 1) * value_size : NULL;
}

void *address_map_put(struct address_map *map, uint32_t address, size_t value_size, bool *is_new)
{
    if (!map->slots || map->values.count >> (map->slot_bits - 1))
        make_room(map);
    struct address_slot *slot = slot_for(map, address);
    *is_new = !slot->number;
    if (*is_new) {
        *slot = (struct address_slot){address, (uint32_t)++map->values.count};
        map->values.items = list_reserve(map->values.items, &map->values.capacity,
                                         map->values.count | FEWEST_VALUES, value_size);
    }
    return map->values.items + (slot->number - 1) * value_size;
}

void address_map_free(struct address_map *map)
{
    free(map->slots);
    free(map->values.items);
    *map = (struct address_map){0};
}
