/* Sorting and searching a LIST of structures that start with a uint32_t address. */
#ifndef TOOLS_LIST_H
#define TOOLS_LIST_H

#include <stddef.h>

#include "base/rows.h"
#include "policy/files/memory.h"

void list_sort_items(void *items, size_t count, size_t item_size);
#define list_sort(list) list_sort_items((list)->items, (list)->count, sizeof *(list)->items)
/* NULL if the list is empty. */
#define list_last(list) ((list)->count ? (list)->items + (list)->count - 1 : NULL)
#define list_at_or_before(list, address)                                                           \
    ((__typeof__(&*(list)->items))row_at_or_before((list)->items, (list)->count,                   \
                                                   sizeof *(list)->items, address))

#endif
