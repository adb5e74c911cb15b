#include <inttypes.h>

#include "tools/lib/machine/core.h"

bool pattern_matches(const char *pattern, uint32_t word, unsigned width)
{
    for (; *pattern && width; pattern++) {
        if (*pattern == ' ')
            continue;
        width--;
        if (*pattern != '.' && *pattern != '0' + bit(word, width))
            return false;
    }
    return !*pattern && !width;
}

const struct instruction *decode_afresh(struct decoder *decoder, struct decoded *slot,
                                        uint32_t word)
{
    for (const struct instruction *const *table = decoder->tables; *table; table++)
        for (const struct instruction *row = *table; row->pattern; row++)
            if (pattern_matches(row->pattern, word, 32)) {
                *slot = (struct decoded){word, row};
                return row;
            }
    return NULL;
}

void trace_instruction(const struct machine *machine, const struct instruction *instruction,
                       uint32_t word)
{
    fprintf(machine->trace, "%" PRIu64 " %#" PRIx64 " %08" PRIx32 " %s\n", machine->instructions,
            machine_pc(machine), word, instruction ? instruction->name : "?");
}
