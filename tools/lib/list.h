/* Growing arrays. The analysis is a short-lived process, so nothing is ever freed. */
#ifndef TOOLS_LIST_H
#define TOOLS_LIST_H

#include <stddef.h>

#include "base/rows.h"

#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

void *allocate_zeroed(size_t size);
void *list_reserve(void *items, size_t *capacity, size_t needed, size_t item_size);

#define list_grow(list, extra)                                                                     \
    ((list)->items = list_reserve((list)->items, &(list)->capacity, (list)->count + (extra),       \
                                  sizeof(__typeof__(*(list)->items))))

#define list_add(list, ...)                                                                        \
    do {                                                                                           \
        __typeof__(*(list)->items) added = __VA_ARGS__;                                            \
        list_grow(list, 1);                                                                        \
        (list)->items[(list)->count++] = added;                                                    \
    } while (0)

#define list_each(item, list)                                                                      \
    for (__typeof__ (&*(list)->items)(item) = (list)->items;                                       \
         (item) != (list)->items + (list)->count; (item)++)

/* For lists of structures that start with a uint32_t address. */
void list_sort_items(void *items, size_t count, size_t item_size);
#define list_sort(list) list_sort_items((list)->items, (list)->count, sizeof *(list)->items)
#define list_at_or_before(list, address)                                                           \
    ((__typeof__(&*(list)->items))row_at_or_before((list)->items, (list)->count,                   \
                                                   sizeof *(list)->items, address))

#endif
