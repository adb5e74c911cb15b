/* The few vector instructions with which compilers copy and fill. Bit 30 chooses all 128 bits. */
#include "tools/lib/machine/morello/morello.h"

static void set_vector(struct machine *m, uint32_t word, uint128 value)
{
    m->vectors[rd(word)] = bit(word, 30) ? value : (uint64_t)value;
}

static uint128 repeated(uint64_t element, unsigned width)
{
    uint128 value = element & ones(width);
    for (; width < 128; width *= 2)
        value |= value << width;
    return value;
}

/* The lowest bit that is set in the field gives an element's width, and those above its index. */
static unsigned element_width(struct machine *m, uint32_t word)
{
    if (rm(word) % 16 == 0)
        morello_undefined(m, word);
    return 8U << __builtin_ctz(rm(word));
}

static unsigned element_position(uint32_t word)
{
    return 4 * (rm(word) & (rm(word) - 1));
}

static void duplicate(struct machine *m, uint32_t word)
{
    set_vector(m, word, repeated(get_x(m, rn(word)), element_width(m, word)));
}

static void insert(struct machine *m, uint32_t word)
{
    uint128 mask = (uint128)ones(element_width(m, word)) << element_position(word);
    uint128 *vector = &m->vectors[rd(word)];
    *vector = (*vector & ~mask) | ((uint128)get_x(m, rn(word)) << element_position(word) & mask);
}

static void extract(struct machine *m, uint32_t word)
{
    if ((element_width(m, word) == 64) != bit(word, 30))
        morello_undefined(m, word);
    set_x(m, rd(word),
          (uint64_t)(m->vectors[rn(word)] >> element_position(word)) &
              ones(element_width(m, word)));
}

static void bit_or(struct machine *m, uint32_t word)
{
    set_vector(m, word, m->vectors[rn(word)] | m->vectors[rm(word)]);
}

static void fill(struct machine *m, uint32_t word)
{
    uint64_t byte = field(word, 16, 3) << 5 | rn(word), spread = 0;
    for (unsigned i = 0; i < 8; i++)
        spread = with_field(spread, 8 * i, 8, -(uint64_t)bit(byte, i));
    unsigned mode = field(word, 13, 3);
    uint128 value = mode < 4   ? repeated(byte << 8 * mode, 32)
                    : mode < 6 ? repeated(byte << 8 * (mode - 4), 16)
                               : repeated(byte, 8);
    set_vector(m, word, !bit(word, 29) ? value : mode == 7 ? repeated(spread, 64) : ~value);
}

const struct instruction morello_vector_instructions[] = {
    {"00001110 000 .1000 000011 ..... .....", "?", morello_undefined},
    {"0.001110 000 ..... 000011 ..... .....", "dup", duplicate},
    {"01001110 000 ..... 000111 ..... .....", "ins", insert},
    {"0.001110 000 ..... 001111 ..... .....", "umov", extract},
    {"0.001110 101 ..... 000111 ..... .....", "orr vector", bit_or},
    {"0..01111 000 00... 0..001 ..... .....", "movi/mvni", fill},
    {"0..01111 000 00... 10.001 ..... .....", "movi/mvni", fill},
    {"0..01111 000 00... 111001 ..... .....", "movi", fill},
    {0},
};
