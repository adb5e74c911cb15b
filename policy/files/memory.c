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

void *allocate_zeroed(size_t size)
{
    return policy_checked(calloc(size + 1, 1));
}

void *list_reserve(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed <= *capacity)
        return items;
    *capacity = 2 * needed;
    return policy_checked(reallocarray(items, *capacity, item_size));
}

size_t bytes_add(byte_list *list, const void *bytes, size_t size)
{
    size_t offset = list->count;
    list_grow(list, size);
    list->count += size;
    if (size && bytes)
        memcpy(list->items + offset, bytes, size);
    else if (size)
        memset(list->items + offset, 0, size);
    return offset;
}
