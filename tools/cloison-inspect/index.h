/* Things filed by name, for lookups that stay quick in a program with many symbols. */
#ifndef INSPECT_INDEX_H
#define INSPECT_INDEX_H

#include <stdbool.h>

#include "tools/lib/list.h"

struct entry {
    const char *name;
    const void *thing;
    size_t order; /* Entries with one name stay in the order in which they were added. */
};

struct index {
    LIST(struct entry) entries;
};

struct matches {
    const struct entry *items;
    size_t count;
};

/* A NULL name is left out. */
void index_add(struct index *index, const char *name, const void *thing);
/* Call it between the last addition and the first lookup. */
void index_sort(struct index *index);

struct matches index_find(const struct index *index, const char *name);
struct matches index_find_prefix(const struct index *index, const char *prefix);

#endif
