/*
 * The part of a plan (plan.h) that `frames` and `sites` need. It is filled in for
 * VARIANT_NARROWS_SHARES, and in each prepared plan.
 */
#ifndef FORMATS_NARROWING_H
#define FORMATS_NARROWING_H

#include <stdint.h>

/* Code whose frame may be lent: a function, or a cold part of one. Sorted. */
struct plan_lender {
    uint32_t address, size, function;
};

/* It ends the plan's tables, in which the offsets lie. */
struct plan_narrowing {
    uint32_t lenders, lender_count;
    /* Where the calls return whose result an allocation wrapper passes on. Sorted. */
    uint32_t wrapper_calls, wrapper_call_count;
};

#endif
