/* Where both sides are aligned alike these move capabilities, so that tags survive. */
#include <cheriintrin.h>
#include <string.h>

typedef void *__attribute__((may_alias)) capability;
typedef unsigned long __attribute__((may_alias)) word;
typedef unsigned __attribute__((may_alias)) half_word;

#define IS_ALIGNED(pointer, type) (cheri_address_get(pointer) % sizeof(type) == 0)

#define FORWARDS(type, condition)                                                                  \
    for (; size >= sizeof(type) && (condition); size -= sizeof(type)) {                            \
        *(type *)to = *(const type *)from;                                                         \
        to += sizeof(type), from += sizeof(type);                                                  \
    }

#define BACKWARDS(type, condition)                                                                 \
    for (; size >= sizeof(type) && (condition); size -= sizeof(type)) {                            \
        to -= sizeof(type), from -= sizeof(type);                                                  \
        *(type *)to = *(const type *)from;                                                         \
    }

#define COPY(DIRECTION)                                                                            \
    size_t distance = cheri_address_get(to) - cheri_address_get(from);                             \
    if (distance % sizeof(capability) == 0) {                                                      \
        DIRECTION(char, !IS_ALIGNED(to, capability))                                               \
        DIRECTION(capability, 1)                                                                   \
    }                                                                                              \
    if (distance % sizeof(word) == 0) {                                                            \
        DIRECTION(char, !IS_ALIGNED(to, word))                                                     \
        DIRECTION(word, 1)                                                                         \
    } else if (distance % sizeof(half_word) == 0) {                                                \
        DIRECTION(char, !IS_ALIGNED(to, half_word))                                                \
        DIRECTION(half_word, 1)                                                                    \
    }                                                                                              \
    DIRECTION(char, 1)

static inline __attribute__((always_inline)) void copy_forwards(char *to, const char *from,
                                                                size_t size)
{
    COPY(FORWARDS)
}

/* From the ends. */
static void copy_backwards(char *to, const char *from, size_t size)
{
    COPY(BACKWARDS)
}

void *memcpy(void *to, const void *from, size_t size)
{
    copy_forwards(to, from, size);
    return to;
}

void *memmove(void *to, const void *from, size_t size)
{
    if (cheri_address_get(to) - cheri_address_get(from) >= size)
        copy_forwards(to, from, size);
    else
        copy_backwards((char *)to + size, (const char *)from + size, size);
    return to;
}

void *memset(void *start, int byte, size_t size)
{
    char *to = start, *end = to + size;
    for (; to != end && !IS_ALIGNED(to, word); to++)
        *to = (char)byte;
    for (word filler = (unsigned char)byte * (~0UL / 0xff); (size_t)(end - to) >= sizeof filler;
         to += sizeof filler)
        *(word *)to = filler;
    for (; to != end; to++)
        *to = (char)byte;
    return start;
}
