/* A hash table from 32-bit addresses to values of one size. It starts zeroed. */
#ifndef TOOLS_ADDRESS_MAP_H
#define TOOLS_ADDRESS_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "policy/files/memory.h"

struct address_map {
    struct address_slot {
        uint32_t address, number; /* Values are numbered from 1. */
    } * slots;
    unsigned slot_bits;
    LIST(char) values; /* Counted in values. */
};

/* NULL if there is none. Values move when one is added. */
void *address_map_get(const struct address_map *map, uint32_t address, size_t value_size);
/* A new value is the caller's to fill. */
void *address_map_put(struct address_map *map, uint32_t address, size_t value_size, bool *is_new);
void address_map_free(struct address_map *map);

#endif
