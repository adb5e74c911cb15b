/* The hash (FNV-1a) that keys the table's index. It is part of the table's format. */
#ifndef POLICY_HASH_H
#define POLICY_HASH_H

#include <stdint.h>

static inline uint32_t policy_hash_add(uint32_t hash, uint32_t value)
{
    return (hash ^ value) * 16777619u;
}

/* The scope is spread over the word, or near scopes would collide with near first bytes. */
static inline uint32_t policy_hash_start(uint32_t list, uint32_t scope)
{
    return policy_hash_add(policy_hash_add(2166136261u, list), scope * 0x9e3779b1u);
}

/* `count` is a power of two. FNV's low bits are its weakest, so the high ones are folded in. */
static inline uint32_t policy_hash_bucket(uint32_t hash, uint32_t count)
{
    return (hash ^ (hash >> 15)) & (count - 1);
}

#endif
