#include "policy/files/memory.h"

#include <cjson/cJSON.h>
#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *policy_checked(void *allocation)
{
    if (!allocation)
        errx(125, "out of memory");
    return allocation;
}

char *policy_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return policy_checked(length < 0 ? NULL : text);
}

static void *checked_malloc(size_t size)
{
    return policy_checked(malloc(size));
}

void policy_check_json_allocations(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){checked_malloc, free});
}

void *policy_array_add(struct policy_array *array, size_t count, size_t item_size)
{
    if (!array->items || array->count + count > array->capacity) {
        array->capacity = 2 * (array->count + count) + 1;
        array->items = policy_checked(reallocarray(array->items, array->capacity, item_size));
    }
    char *first = (char *)array->items + array->count * item_size;
    array->count += count;
    return memset(first, 0, count * item_size);
}
