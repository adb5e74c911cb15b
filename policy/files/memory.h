/* Allocation for the hosted tools. Running out of memory ends the process with status 125. */
#ifndef POLICY_FILES_MEMORY_H
#define POLICY_FILES_MEMORY_H

#include <stddef.h>

/* Returns its argument, the result of an allocation, unless that is NULL. */
void *policy_checked(void *allocation) __attribute__((returns_nonnull));

char *policy_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* Makes cJSON end the process too, where it would quietly leave an item out. */
void policy_check_json_allocations(void);

/* A growing array. It starts zeroed, and `items` moves as it grows. */
struct policy_array {
    void *items;
    size_t count, capacity;
};

/* Adds `count` zeroed items and returns the first. */
void *policy_array_add(struct policy_array *array, size_t count, size_t item_size);

#define POLICY_APPEND(array, type) ((type *)policy_array_add(array, 1, sizeof(type)))

#endif
