#include "tools/cloison-ld/names.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "policy/glob.h"

#define FIRST_CAPACITY 16

struct name_entry {
    const char *name;
    void *value;
};

static struct name_entry *probe(const struct name_map *map, const char *name)
{
    size_t at =
        hash_slot(hash_bytes(HASH_START, name, strlen(name)), __builtin_ctzl(map->capacity));
    while (map->entries[at].name && strcmp(map->entries[at].name, name) != 0)
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

static void grow(struct name_map *map)
{
    struct name_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    map->entries = allocate_zeroed(map->capacity * sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].name)
            *probe(map, old.entries[i].name) = old.entries[i];
    free(old.entries);
}

void *name_find(const struct name_map *map, const char *name)
{
    return map->count ? probe(map, name)->value : NULL;
}

void **name_slot(struct name_map *map, const char *name)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    struct name_entry *entry = probe(map, name);
    if (!entry->name) {
        entry->name = name;
        map->count++;
    }
    return &entry->value;
}

bool name_add(struct name_map *map, const char *name)
{
    void **slot = name_slot(map, name);
    bool is_new = !*slot;
    *slot = (void *)name;
    return is_new;
}

bool name_matches(const char *name, const char *const *globs)
{
    while (*globs && !policy_glob_match(*globs, name))
        globs++;
    return *globs != NULL;
}
