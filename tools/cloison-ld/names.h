/* Lists of strings, and hash maps keyed by them. Keys are kept, not copied. */
#ifndef CLOISON_LD_NAMES_H
#define CLOISON_LD_NAMES_H

#include <stdbool.h>

#include "tools/lib/list.h"

typedef LIST(const char *) name_list;

/* It starts zeroed. */
struct name_map {
    struct name_entry *entries;
    size_t count, capacity; /* The capacity is a power of two. */
};

/* NULL if the name is absent. */
void *name_find(const struct name_map *map, const char *name);
/* The place of the name's value, which starts as NULL. Adding another name moves it. */
void **name_slot(struct name_map *map, const char *name);
/* For a map used as a set: whether the name is new. */
bool name_add(struct name_map *map, const char *name);

/* Whether one of the NULL-terminated globs matches. */
bool name_matches(const char *name, const char *const *globs);
#define NAME_MATCHES(name, ...) name_matches(name, (const char *const[]){__VA_ARGS__, NULL})

#endif
