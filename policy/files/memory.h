/* Allocation for the hosted tools. Running out of memory ends the process with status 125. */
#ifndef POLICY_FILES_MEMORY_H
#define POLICY_FILES_MEMORY_H

#include <stddef.h>

/* Returns its argument, the result of an allocation, unless that is NULL. */
void *policy_checked(void *allocation) __attribute__((returns_nonnull));

char *policy_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* Makes cJSON end the process too, where it would quietly leave an item out. */
void policy_check_json_allocations(void);

/* Never NULL, even for no bytes. */
void *allocate_zeroed(size_t size);

/* A growing array. It starts zeroed, and `items` moves as it grows. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

typedef LIST(char) byte_list;

void *list_reserve(void *items, size_t *capacity, size_t needed, size_t item_size);

/* Makes room for `extra` more items, and leaves the count alone. */
#define list_grow(list, extra)                                                                     \
    ((list)->items = (list)->count + (extra) <= (list)->capacity                                   \
                         ? (list)->items                                                           \
                         : list_reserve((list)->items, &(list)->capacity, (list)->count + (extra), \
                                        sizeof(__typeof__(*(list)->items))))

#define list_add(list, ...)                                                                        \
    do {                                                                                           \
        __typeof__(*(list)->items) added = __VA_ARGS__;                                            \
        list_grow(list, 1);                                                                        \
        (list)->items[(list)->count++] = added;                                                    \
    } while (0)

#define list_each(item, list)                                                                      \
    for (__typeof__ (&*(list)->items)(item) = (list)->items;                                       \
         (item) && (item) != (list)->items + (list)->count; (item)++)

/* Adds `size` bytes, which are zeros if `bytes` is NULL. Returns their offset. */
size_t bytes_add(byte_list *list, const void *bytes, size_t size);

#endif
