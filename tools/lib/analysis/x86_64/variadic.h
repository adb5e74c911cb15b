#ifndef ANALYSIS_X86_64_VARIADIC_H
#define ANALYSIS_X86_64_VARIADIC_H

#include "tools/lib/analysis/x86_64/decode.h"

/* What is known of one function, worked out when a call first needs it. */
struct store_census {
    bool is_taken;
    int64_t stored_bytes; /* By all of its instructions together. */
    int64_t largest_frame;
};

/*
 * How many bytes of stack arguments the call can have, if that is far less than its frame; else -1.
 */
int64_t variadic_bound(const struct survey *survey, const struct function *caller,
                       const struct instruction *call, struct store_census *census);

#endif
