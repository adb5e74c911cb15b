/* Bounds the stack arguments of a function's calls, so that a copy of them leaves its locals out.
 */
#ifndef ANALYSIS_X86_64_OUTGOING_H
#define ANALYSIS_X86_64_OUTGOING_H

#include "tools/lib/analysis/x86_64/decode.h"

/* Sorted. */
struct outgoing_call {
    uint32_t address;
    int64_t bytes;
};
typedef LIST(struct outgoing_call) outgoing_list;

/* Those of its calls for which there is a bound. The caller frees the list. */
outgoing_list outgoing_find(struct survey *survey, struct extent function);

#endif
