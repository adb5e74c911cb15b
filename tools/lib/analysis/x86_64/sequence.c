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

struct lane {
    const uint8_t *at, *end;
    struct form_summary *next;
};

const struct form_summary sequence_nowhere[1 + SEQUENCE_LEAD];

static void run_lanes(struct lane lanes[LANE_COUNT])
{
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
#pragma GCC unroll 8
        for (struct lane *lane = lanes; lane != lanes + LANE_COUNT; lane++) {
            const uint8_t *at = lane->at;
            if (at >= lane->end)
                continue;
            __builtin_prefetch(at + LANE_COUNT * LANE_BYTES);
            union form_entry found = form_entry_if_short(at);
            if (__builtin_expect(!found.summary.is_form, 0)) {
                found.summary = form_summary_of(at, ZYDIS_MAX_INSTRUCTION_LENGTH);
                at += !found.summary.length;
            }
            memcpy(lane->next++, &found.node, sizeof found.node);
            lane->at = at + found.summary.length;
            goes_on = true;
        }
    }
}

static void keep_run(struct sequence *sequence, uint32_t address, const struct form_summary *found,
                     size_t count)
{
    uint32_t number = (uint32_t)sequence->summaries.count, starts = 0, step = 0;
    list_grow(&sequence->summaries, count + 1 + SEQUENCE_LEAD);
    memcpy(sequence->summaries.items + number, found, count * sizeof *found);
    memcpy(sequence->summaries.items + number + count, sequence_nowhere, sizeof sequence_nowhere);
    sequence->summaries.count += count + 1;
    struct sequence_index *index = sequence->index;
    for (const struct form_summary *end = found + count; found != end; found++) {
        starts &= -(uint32_t)(step == address / SEQUENCE_STEP);
        starts |= 1U << address % SEQUENCE_STEP;
        step = address / SEQUENCE_STEP;
        index[step] = (struct sequence_index){starts, ++number};
        address += found->length + !found->length;
    }
}

/* At most LANE_BYTES for each lane. */
static void read_stretch(const struct survey *survey, uint32_t start, uint32_t end)
{
    static struct form_summary found[LANE_COUNT][LANE_BYTES];
    const uint8_t *bytes = survey->object->text.bytes + (start - survey->object->text.start);
    struct lane lanes[LANE_COUNT];
    for (size_t i = 0; i < LANE_COUNT; i++)
        lanes[i] = (struct lane){bytes + least(i * LANE_BYTES, end - start),
                                 bytes + least((i + 1) * LANE_BYTES, end - start), found[i]};
    run_lanes(lanes);
    for (uint32_t i = 0; i < LANE_COUNT; i++)
        keep_run(survey->sequence, start + i * LANE_BYTES, found[i],
                 (size_t)(lanes[i].next - found[i]));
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
    uint32_t last = object->text.start + object->text.size -
                    least(object->text.size, ZYDIS_MAX_INSTRUCTION_LENGTH);
    uint32_t at = 0;
    list_each (code, &object->code) {
        uint32_t end = least(code->end, last);
        for (at = greatest(at, code->start); at < end;) {
            uint32_t start = at;
            at = least(end, at + LANE_COUNT * LANE_BYTES);
            read_stretch(survey, start, at);
        }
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
