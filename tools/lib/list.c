#include "tools/lib/list.h"

#include <stdlib.h>
#include <string.h>

#define FEWEST_FOR_RADIX 128
#define DIGIT_BITS 9
#define DIGITS (1U << DIGIT_BITS)

static int compare_addresses(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* A digit at a time, from the lowest. Each word has an address above the number of its item. */
static void sort_by_radix(char *items, size_t count, size_t item_size)
{
    uint64_t *words = policy_checked(reallocarray(NULL, count, 2 * sizeof *words + item_size));
    uint64_t *from = words, *to = words + count, all = 0;
    const char *copy = memcpy(words + 2 * count, items, count * item_size);
    for (size_t i = 0; i < count; i++)
        all |= from[i] = (uint64_t) * (const uint32_t *)(copy + i * item_size) << 32 | i;
    for (unsigned shift = 32; shift < 64 && all >> shift; shift += DIGIT_BITS) {
        uint32_t places[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++)
            places[(from[i] >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            places[digit] += places[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[places[(from[i] >> shift) % DIGITS]++] = from[i];
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    for (size_t i = 0; i < count; i++)
        memcpy(items + i * item_size, copy + (uint32_t)from[i] * item_size, item_size);
    free(words);
}

void list_sort_items(void *items, size_t count, size_t item_size)
{
    size_t sorted = 1;
    for (const char *item = items; sorted < count && compare_addresses(item, item + item_size) <= 0;
         item += item_size)
        sorted++;
    if (sorted < count && count >= FEWEST_FOR_RADIX && count <= UINT32_MAX)
        sort_by_radix(items, count, item_size);
    else if (sorted < count)
        qsort(items, count, item_size, compare_addresses);
}
