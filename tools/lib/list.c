#include "tools/lib/list.h"

#include <stdlib.h>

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
