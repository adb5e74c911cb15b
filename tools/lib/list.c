#include "tools/lib/list.h"

#include <stdlib.h>

#include "base/text.h"

static void *checked(void *memory)
{
    if (!memory)
        refuse("out of memory");
    return memory;
}

void *allocate_zeroed(size_t size)
{
    return checked(calloc(size + 1, 1));
}

void *list_reserve(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed <= *capacity)
        return items;
    *capacity = 2 * needed;
    return checked(reallocarray(items, *capacity, item_size));
}

static int compare_addresses(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

void list_sort_items(void *items, size_t count, size_t item_size)
{
    if (count > 1)
        qsort(items, count, item_size, compare_addresses);
}
