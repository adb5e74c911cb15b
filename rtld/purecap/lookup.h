/* A hash table of numbers from 1 up. The caller keeps the items, and compares their keys. */
#ifndef PURECAP_LOOKUP_H
#define PURECAP_LOOKUP_H

#include <string.h>

#include "base/hash.h"
#include "rtld/purecap/memory.h"

struct lookup {
    uint32_t *buckets, *chains;
    unsigned bits;
};

/* For numbers up to `count`. */
static inline struct lookup lookup_new(size_t count)
{
    unsigned bits = 1;
    while (count >> bits)
        bits++;
    return (struct lookup){memory_array(uint32_t, (size_t)1 << bits),
                           memory_array(uint32_t, count + 1), bits};
}

static inline uint64_t lookup_key(const char *name)
{
    return hash_bytes(HASH_START, name, strlen(name));
}

static inline void lookup_add(const struct lookup *lookup, uint64_t key, uint32_t number)
{
    uint32_t *bucket = &lookup->buckets[hash_slot(key, lookup->bits)];
    lookup->chains[number] = *bucket;
    *bucket = number;
}

/* Each number that was added with that key, the latest first, and perhaps others. */
#define lookup_each(number, lookup, key)                                                           \
    for (uint32_t number = (lookup)->buckets[hash_slot(key, (lookup)->bits)]; number;              \
         (number) = (lookup)->chains[number])

#endif
