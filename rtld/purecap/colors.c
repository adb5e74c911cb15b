#include "rtld/purecap/colors.h"

#include "base/numbers.h"
#include "rtld/purecap/memory.h"
#include "rtld/purecap/target.h"

#define WORD_BITS 64

static uint64_t threshold;
static uint64_t *retracted; /* The provenance-validity table. */
static uint64_t *taken;     /* Those that live blocks have, and the retracted ones. */
static size_t word_count, next_word;
static struct color_history *histories;

static uint64_t bit_of(uint64_t color)
{
    return 1ULL << color % WORD_BITS;
}

uint64_t colors_start(uint64_t count)
{
    uint64_t most = target.color_types - SEAL_COUNT;
    threshold = count > 0 && count < most ? count : most;
    word_count = align_up(threshold, WORD_BITS) / WORD_BITS;
    retracted = memory_array(uint64_t, word_count);
    taken = memory_array(uint64_t, word_count);
    histories = memory_array(struct color_history, threshold);
    if (threshold % WORD_BITS)
        taken[word_count - 1] = -bit_of(threshold);
    target_start_colors(retracted, threshold);
    return threshold;
}

bool colors_are_on(void)
{
    return threshold > 0;
}

bool color_is_valid(uint64_t type)
{
    return type < threshold && !color_is_retracted(type);
}

bool color_is_retracted(uint64_t type)
{
    return type < threshold && (retracted[type / WORD_BITS] & bit_of(type));
}

uint32_t color_take(void)
{
    while (next_word < word_count && taken[next_word] == UINT64_MAX)
        next_word++;
    if (next_word == word_count)
        return NO_COLOR;
    uint32_t color = next_word * WORD_BITS;
    while (taken[next_word] & bit_of(color))
        color++;
    taken[next_word] |= bit_of(color);
    return color;
}

void color_retract(uint32_t color, struct color_history history)
{
    retracted[color / WORD_BITS] |= bit_of(color);
    histories[color] = history;
}

const struct color_history *color_history(uint64_t type)
{
    return type < threshold && histories[type].freer ? &histories[type] : NULL;
}

void colors_reclaim(void)
{
    for (size_t i = 0; i < word_count; i++) {
        taken[i] &= ~retracted[i];
        retracted[i] = 0;
    }
    next_word = 0;
}
