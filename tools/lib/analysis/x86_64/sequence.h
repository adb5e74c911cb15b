/*
 * The forms of an object's instructions, in the order of their addresses. The passes that read most
 * of the code take them from here, since each walk down the tree of forms waits for memory and ends
 * with a mispredicted branch. It only saves time: an address that it lacks is looked up in the
 * tree.
 */
#ifndef ANALYSIS_X86_64_SEQUENCE_H
#define ANALYSIS_X86_64_SEQUENCE_H

#include "tools/lib/analysis/x86_64/decode.h"

#define SEQUENCE_STEP 32
/* So many more summaries can be read after any place. */
#define SEQUENCE_LEAD 12

struct sequence {
    LIST(struct form_summary) summaries; /* One of length 0 ends each unbroken run. */
    struct sequence_index {
        uint32_t starts; /* A bit for each byte that has a summary. */
        uint32_t end;    /* The number of the summary after the last of those. */
    } * index;           /* For each SEQUENCE_STEP bytes of code. */
};

/* The next instruction's summary, or one of length 0 if that has to be looked for. */
typedef const struct form_summary *sequence_place;
extern const struct form_summary sequence_nowhere[1 + SEQUENCE_LEAD];

/* Its length is 0 if no instruction starts there. */
sequence_place sequence_find(const struct survey *survey, uint32_t address);

/* Has the processor fetch what a walk from `soon` needs first, and what finds that for `later`. */
void sequence_expect(const struct survey *survey, uint32_t soon, uint32_t later);

/* Steps over an instruction. It prefetches a later one's form, which is seldom in the cache. */
static inline struct form_summary sequence_take(sequence_place *place)
{
    __builtin_prefetch(form_of((*place)[SEQUENCE_LEAD]));
    return *(*place)++;
}

/* Like decode. `*place` is sequence_nowhere, or what the instruction before has left there. */
static inline __attribute__((always_inline)) bool decode_in_turn(const struct survey *survey,
                                                                 sequence_place *place,
                                                                 uint32_t address,
                                                                 struct instruction *instruction)
{
    if (!(*place)->length && !(*place = sequence_find(survey, address))->length)
        return false;
    size_t available;
    instruction_fill(instruction, address, object_bytes(survey->object, address, &available),
                     sequence_take(place));
    return true;
}

#endif
