/* From an instruction's word to the function that executes it. */
#ifndef MACHINE_DECODE_H
#define MACHINE_DECODE_H

#include "tools/lib/machine/machine.h"

#define DECODE_CACHE_BITS 13
#define MOST_PATTERNS 512

typedef void executor(struct machine *machine, uint32_t word);

struct instruction {
    const char *pattern; /* From the highest bit down. Spaces are skipped; '.' is either value. */
    const char *name;
    executor *execute;
};

/* A copy of `general` for the words that have `value` under `mask`. */
struct variant {
    executor *general, *special;
    uint32_t mask, value;
};

/*
 * The compiler makes the variants: each calls the general function with some bits of the word
 * constant, and has it inlined, so that all which those bits decide is folded away. LIST(X) is a
 * row of BY_BITS_n(X, function, name, mask, value, bit...), each of which stands for 2^n variants.
 */
#define VARIANTS(table, LIST)                                                                      \
    LIST(DEFINE_VARIANT)                                                                           \
    const struct variant table[] = {LIST(LIST_VARIANT){0}}

#define DEFINE_VARIANT(general, name, mask, value)                                                 \
    __attribute__((flatten)) static void name(struct machine *m, uint32_t word)                    \
    {                                                                                              \
        general(m, (word & ~(uint32_t)(mask)) | (value));                                          \
    }
#define LIST_VARIANT(general, name, mask, value) {general, name, mask, value},

#define BY_BITS_0(X, general, name, mask, value, ...) X(general, name##_variant, mask, value)
#define BY_BITS_1(X, f, name, mask, value, b, ...)                                                 \
    BY_BITS_0(X, f, name##0, (mask) | 1U << (b), value, __VA_ARGS__)                               \
    BY_BITS_0(X, f, name##1, (mask) | 1U << (b), (value) | 1U << (b), __VA_ARGS__)
#define BY_BITS_2(X, f, name, mask, value, b, ...)                                                 \
    BY_BITS_1(X, f, name##0, (mask) | 1U << (b), value, __VA_ARGS__)                               \
    BY_BITS_1(X, f, name##1, (mask) | 1U << (b), (value) | 1U << (b), __VA_ARGS__)
#define BY_BITS_3(X, f, name, mask, value, b, ...)                                                 \
    BY_BITS_2(X, f, name##0, (mask) | 1U << (b), value, __VA_ARGS__)                               \
    BY_BITS_2(X, f, name##1, (mask) | 1U << (b), (value) | 1U << (b), __VA_ARGS__)
#define BY_BITS_4(X, f, name, mask, value, b, ...)                                                 \
    BY_BITS_3(X, f, name##0, (mask) | 1U << (b), value, __VA_ARGS__)                               \
    BY_BITS_3(X, f, name##1, (mask) | 1U << (b), (value) | 1U << (b), __VA_ARGS__)

/* Both lists end with zeros. */
struct instruction_group {
    const struct instruction *instructions;
    const struct variant *variants; /* Or NULL. The first match wins. */
    bool changes_state;             /* Any of them may change how later instructions run. */
};

struct decoded {
    const struct instruction *instruction; /* NULL for an unknown word. */
    executor *execute;                     /* Its own function, or a variant of that. */
    uint32_t word;
    bool changes_state;
};

struct decoder {
    const struct instruction_group *groups; /* The first match wins. The list ends with zeros. */
    size_t pattern_count;
    struct pattern {
        uint32_t mask, value;
        const struct instruction *instruction;
        const struct instruction_group *group;
    } patterns[MOST_PATTERNS];
    struct decoded cache[1 << DECODE_CACHE_BITS];
};

bool pattern_matches(const char *pattern, uint32_t word, unsigned width);
const struct decoded *decode_word(struct decoder *decoder, uint32_t word);
/* As decode_word, and writes the trace's line. */
const struct instruction *decode_traced(const struct machine *machine, struct decoder *decoder,
                                        uint32_t word);

#endif
