/* FNV-1a. It names cache entries and spreads keys; nothing relies on it against an adversary. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

#define HASH_START 0xcbf29ce484222325ULL

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3ULL;
    return hash;
}

/* An index into a table of 2^bits slots. */
static inline size_t hash_slot(uint64_t key, unsigned bits)
{
    return (key * 0x9e3779b97f4a7c15ULL) >> (64 - bits);
}

#endif
