/*
 * Arrays with a row for each block of a heap. They use large pages, since faults on small ones
 * would cost more than the walk.
 */
#ifndef CHERITREE_LARGE_H
#define CHERITREE_LARGE_H

#include <stddef.h>

/* Zeroed. */
void *large_allocate(size_t size);
void large_free(void *memory, size_t size);
void *large_grow(void *items, size_t *capacity, size_t item_size);

/* For a LIST that grows in no other way. */
#define large_list_add(list, ...)                                                                  \
    do {                                                                                           \
        if ((list)->count == (list)->capacity)                                                     \
            (list)->items = large_grow((list)->items, &(list)->capacity, sizeof *(list)->items);   \
        (list)->items[(list)->count++] = (__VA_ARGS__);                                            \
    } while (0)

#endif
