/*
 * Several stretches of code, the lanes, are read by turns and with no branch that depends on their
 * bytes. So the processor works on all of them at once. A lane starts at any byte, and falls into
 * step within a few instructions.
 */
#include "tools/lib/analysis/x86_64/sequence.h"

#include <stdlib.h>

#include "base/numbers.h"

#define LANE_COUNT 8
/* Not a power of two, with which the lanes would compete for the same lines of the cache. */
#define LANE_BYTES (137 * SEQUENCE_STEP)
/* Eight bytes of 0 or 1, times one of these, have their bits or their sum in the top byte. */
#define GATHER_BITS 0x0102040810204080UL
#define SUM_BYTES 0x0101010101010101UL

struct lane {
    const uint8_t *at, *end;
    struct form_summary *next;
};

const struct form_summary sequence_nowhere[1 + SEQUENCE_LEAD];

/* Each level of the tree is taken for all lanes together, so that they wait for memory at once. */
static bool step_lanes(struct lane lanes[LANE_COUNT], const uint8_t *bytes, uint8_t *is_start)
{
    union form_entry found[LANE_COUNT];
#pragma GCC unroll 8
    for (size_t i = 0; i < LANE_COUNT; i++)
        found[i] = form_tree.entries[ROOT_NODE + lanes[i].at[0]];
#pragma GCC unroll 8
    for (size_t level = 1; level < DENSE_LEVELS; level++)
#pragma GCC unroll 8
        for (size_t i = 0; i < LANE_COUNT; i++)
            found[i] = form_entry_below(found[i], lanes[i].at[level]);
    bool has_read = false;
#pragma GCC unroll 8
    for (size_t i = 0; i < LANE_COUNT; i++) {
        const uint8_t *at = lanes[i].at;
        if (at >= lanes[i].end)
            continue;
        __builtin_prefetch(at + LANE_COUNT * LANE_BYTES);
        is_start[at - bytes] = true;
        union form_entry entry = found[i];
        if (__builtin_expect(!entry.summary.is_form, 0)) {
            entry.summary = form_summary_of(at, ZYDIS_MAX_INSTRUCTION_LENGTH);
            at += !entry.summary.length;
        }
        memcpy(lanes[i].next++, &entry.node, sizeof entry.node);
        lanes[i].at = at + entry.summary.length;
        has_read = true;
    }
    return has_read;
}

/* `is_start` has a byte for each address from the start of the first step. */
static void keep_run(struct sequence *sequence, uint32_t start, uint32_t end,
                     const struct form_summary *found, size_t count, const uint8_t *is_start)
{
    uint32_t number = (uint32_t)sequence->summaries.count;
    list_grow(&sequence->summaries, count + 1 + SEQUENCE_LEAD);
    memcpy(sequence->summaries.items + number, found, count * sizeof *found);
    memcpy(sequence->summaries.items + number + count, sequence_nowhere, sizeof sequence_nowhere);
    sequence->summaries.count += count + 1;
    for (uint32_t step = start / SEQUENCE_STEP; count && step * SEQUENCE_STEP < end; step++) {
        uint32_t starts = 0;
#pragma GCC unroll 4
        for (unsigned bit = 0; bit < SEQUENCE_STEP; bit += sizeof(uint64_t)) {
            uint64_t eight;
            memcpy(&eight, is_start + bit, sizeof eight);
            starts |= (uint32_t)(eight * GATHER_BITS >> 56) << bit;
            number += eight * SUM_BYTES >> 56;
        }
        sequence->index[step] = (struct sequence_index){starts, number};
        is_start += SEQUENCE_STEP;
    }
}

/* The first lane starts within its first step, and the others at the start of one. */
static uint32_t read_stretch(const struct survey *survey, uint32_t start, uint32_t limit)
{
    static struct form_summary found[LANE_COUNT][LANE_BYTES];
    static uint8_t is_start[LANE_COUNT * LANE_BYTES];
    uint32_t origin = start - start % SEQUENCE_STEP, bounds[LANE_COUNT + 1] = {start};
    const uint8_t *bytes = survey->object->text.bytes + (start - survey->object->text.start);
    struct lane lanes[LANE_COUNT];
    for (uint32_t i = 0; i < LANE_COUNT; i++) {
        bounds[i + 1] = least(origin + (i + 1) * LANE_BYTES, limit);
        lanes[i] =
            (struct lane){bytes + (bounds[i] - start), bytes + (bounds[i + 1] - start), found[i]};
    }
    memset(is_start, 0, align_up(bounds[LANE_COUNT] - origin, SEQUENCE_STEP));
    while (step_lanes(lanes, bytes, is_start + (start - origin)))
        continue;
    for (uint32_t i = 0; i < LANE_COUNT; i++)
        keep_run(survey->sequence, bounds[i], bounds[i + 1], found[i],
                 (size_t)(lanes[i].next - found[i]), is_start + i * LANE_BYTES);
    return bounds[LANE_COUNT];
}

void arch_read_code(struct survey *survey)
{
    const struct elf_object *object = survey->object;
    struct sequence *sequence = survey->sequence = allocate_zeroed(sizeof *sequence);
    sequence->index =
        allocate_zeroed((survey->marks_size / SEQUENCE_STEP + 1) * sizeof *sequence->index);
    /* That is room for instructions of three bytes, and most code has longer ones. */
    list_grow(&sequence->summaries, least(object->text.size, survey->marks_size) / 6);
    form_tree_start();
    /* A lane that has ended still looks at the bytes after its last instruction. */
    uint32_t last = object->text.start + object->text.size -
                    least(object->text.size, ZYDIS_MAX_INSTRUCTION_LENGTH + DENSE_LEVELS);
    uint32_t at = 0;
    list_each (code, &object->code) {
        uint32_t end = least(code->end, last);
        for (at = greatest(at, code->start); at < end;)
            at = read_stretch(survey, at, end);
    }
}

void arch_forget_code(struct survey *survey)
{
    if (survey->sequence) {
        free(survey->sequence->summaries.items);
        free(survey->sequence->index);
    }
    free(survey->sequence);
    survey->sequence = NULL;
}

void sequence_expect(const struct survey *survey, uint32_t soon, uint32_t later)
{
    const struct sequence *sequence = survey->sequence;
    if (soon >= survey->marks_size || later >= survey->marks_size)
        return;
    const char *summaries =
        (const char *)(sequence->summaries.items + sequence->index[soon / SEQUENCE_STEP].end);
    for (int line = -1; line < 3; line++) {
        __builtin_prefetch(summaries + line * 64);
        survey_expect(survey, soon + (line + 1) * 32);
    }
    __builtin_prefetch(sequence->index + later / SEQUENCE_STEP);
}

sequence_place sequence_find(const struct survey *survey, uint32_t address)
{
    if (address < survey->marks_size) {
        struct sequence_index index = survey->sequence->index[address / SEQUENCE_STEP];
        uint32_t bit = 1U << address % SEQUENCE_STEP;
        if (index.starts & bit)
            return survey->sequence->summaries.items + index.end -
                   __builtin_popcount(index.starts & -bit);
    }
    /* Whoever has been given this before has taken the first, and holds the second. */
    static struct form_summary alone[1 + SEQUENCE_LEAD];
    size_t available;
    const uint8_t *bytes = object_bytes(survey->object, address, &available);
    alone[0] = bytes ? form_summary_of(bytes, available) : *sequence_nowhere;
    return alone[0].length ? alone : sequence_nowhere;
}
