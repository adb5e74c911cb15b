#include <inttypes.h>
#include <stdlib.h>

#include "tools/lib/machine/core.h"

static struct pattern read_pattern(const char *text, unsigned width)
{
    struct pattern pattern = {0};
    for (; *text; text++) {
        if (*text == ' ')
            continue;
        pattern.mask = pattern.mask << 1 | (*text != '.');
        pattern.value = pattern.value << 1 | (*text == '1');
        width--;
    }
    if (width)
        abort();
    return pattern;
}

bool pattern_matches(const char *pattern, uint32_t word, unsigned width)
{
    struct pattern bits = read_pattern(pattern, width);
    return (word & bits.mask) == bits.value;
}

static void read_patterns(struct decoder *decoder)
{
    for (const struct instruction_group *group = decoder->groups; group->instructions; group++)
        for (const struct instruction *row = group->instructions; row->pattern; row++) {
            if (decoder->pattern_count == MOST_PATTERNS)
                abort();
            struct pattern bits = read_pattern(row->pattern, 32);
            decoder->patterns[decoder->pattern_count++] =
                (struct pattern){bits.mask, bits.value, row, group};
        }
}

static executor *best_executor(const struct pattern *pattern, uint32_t word)
{
    executor *general = pattern->instruction->execute;
    for (const struct variant *variant = pattern->group->variants; variant && variant->general;
         variant++)
        if (variant->general == general && (word & variant->mask) == variant->value)
            return variant->special;
    return general;
}

static struct decoded decode_afresh(struct decoder *decoder, uint32_t word)
{
    if (!decoder->pattern_count)
        read_patterns(decoder);
    for (size_t i = 0; i < decoder->pattern_count; i++) {
        const struct pattern *pattern = &decoder->patterns[i];
        if ((word & pattern->mask) == pattern->value)
            return (struct decoded){pattern->instruction, best_executor(pattern, word), word,
                                    pattern->group->changes_state};
    }
    return (struct decoded){.word = word};
}

/* A zeroed entry is right: zero is no instruction on either processor. */
const struct decoded *decode_word(struct decoder *decoder, uint32_t word)
{
    struct decoded *kept = &decoder->cache[word * 0x9e3779b1u >> (32 - DECODE_CACHE_BITS)];
    if (kept->word != word)
        *kept = decode_afresh(decoder, word);
    return kept;
}

const struct instruction *decode_traced(const struct machine *machine, struct decoder *decoder,
                                        uint32_t word)
{
    const struct instruction *instruction = decode_word(decoder, word)->instruction;
    if (machine->trace)
        fprintf(machine->trace, "%" PRIu64 " %#" PRIx64 " %08" PRIx32 " %s\n",
                machine->instructions, machine_pc(machine), word,
                instruction ? instruction->name : "?");
    return instruction;
}
