#include "tools/cloison-inspect/index.h"

#include <stdlib.h>
#include <string.h>

void index_add(struct index *index, const char *name, const void *thing)
{
    if (name)
        list_add(&index->entries, {name, thing, index->entries.count});
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return strcmp(a->name, b->name) ?: (a->order > b->order) - (a->order < b->order);
}

void index_sort(struct index *index)
{
    if (index->entries.count)
        qsort(index->entries.items, index->entries.count, sizeof(struct entry), compare_entries);
}

/* How many names sort before `key` in their first `length` bytes, or equal it if `or_equal`. */
static size_t count_before(const struct index *index, const char *key, size_t length, bool or_equal)
{
    size_t low = 0;
    for (size_t high = index->entries.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = strncmp(index->entries.items[middle].name, key, length);
        if (order < 0 || (or_equal && order == 0))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct matches find(const struct index *index, const char *key, size_t length)
{
    size_t first = count_before(index, key, length, false);
    return (struct matches){index->entries.items + first,
                            count_before(index, key, length, true) - first};
}

struct matches index_find(const struct index *index, const char *name)
{
    return find(index, name, strlen(name) + 1);
}

struct matches index_find_prefix(const struct index *index, const char *prefix)
{
    return find(index, prefix, strlen(prefix));
}
