#include "tools/lib/list.h"

#include <stdlib.h>

static int compare_addresses(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

void list_sort_items(void *items, size_t count, size_t item_size)
{
    size_t sorted = 1;
    for (const char *item = items; sorted < count && compare_addresses(item, item + item_size) <= 0;
         item += item_size)
        sorted++;
    if (sorted < count)
        qsort(items, count, item_size, compare_addresses);
}
