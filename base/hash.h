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

static inline void hash_mix_half(uint64_t *sum, uint64_t *other, unsigned bits)
{
    *sum += *other;
    *other = (*other << bits | *other >> (64 - bits)) ^ *sum;
}

/* SipHash-1-3 (Aumasson and Bernstein) of whole words. Only the secret's holder can predict it. */
static inline uint64_t hash_with_secret(const uint64_t secret[2], const void *words, size_t count)
{
    uint64_t a = secret[0] ^ 0x736f6d6570736575, b = secret[1] ^ 0x646f72616e646f6d;
    uint64_t c = secret[0] ^ 0x6c7967656e657261, d = secret[1] ^ 0x7465646279746573;
    /* After the words come their length and three closing rounds. */
    for (size_t i = 0; i < count + 4; i++) {
        uint64_t word = i == count ? count * sizeof word << 56 : 0;
        if (i < count)
            __builtin_memcpy(&word, (const char *)words + i * sizeof word, sizeof word);
        c ^= i == count + 1 ? 0xff : 0;
        d ^= word;
        hash_mix_half(&a, &b, 13);
        hash_mix_half(&c, &d, 16);
        a = a << 32 | a >> 32;
        hash_mix_half(&a, &d, 21);
        hash_mix_half(&c, &b, 17);
        c = c << 32 | c >> 32;
        a ^= word;
    }
    return a ^ b ^ c ^ d;
}

/* An index into a table of 2^bits slots. */
static inline size_t hash_slot(uint64_t key, unsigned bits)
{
    return (key * 0x9e3779b97f4a7c15ULL) >> (64 - bits);
}

#endif
