/*
 * Where a pointer in a function may have come from. The search goes backwards through copies and
 * through the function's own frame. It is a guide for grants, and no guard rests on it.
 */
#ifndef ANALYSIS_ORIGINS_H
#define ANALYSIS_ORIGINS_H

#include "tools/lib/analysis/steps.h"

enum origin_kind {
    ORIGIN_UNKNOWN,
    ORIGIN_NUMBER,   /* `value`, or one that is made from it. */
    ORIGIN_ARGUMENT, /* `value` is its index. */
    ORIGIN_FRAME,    /* A part of the function's own frame. */
    ORIGIN_OBJECT,   /* The address `value`. */
    ORIGIN_VARIABLE, /* What the variable at `value` holds. */
    ORIGIN_FIELD,    /* What lies at offset `value` behind some pointer. */
    ORIGIN_RESULT,   /* What the step with index `value` returned. */
};

struct origin {
    enum origin_kind kind;
    int64_t value, offset; /* The pointer is `offset` further on. */
};
typedef LIST(struct origin) origin_list;

static inline bool origins_include(origin_list origins, enum origin_kind kind, int64_t value)
{
    bool is_found = false;
    list_each (origin, &origins)
        is_found |= origin->kind == kind && origin->value == value;
    return is_found;
}

struct branch {
    uint32_t to, from_index;
};

struct listing {
    struct unwind_table *unwind;
    const struct elf_object *object;
    struct extent extent;
    LIST(struct step) steps;
    /* Sorted. A jump through a table leads to NO_ADDRESS. */
    LIST(struct branch) branches;
    struct answer **answers; /* For each step, what has been found out there. */
};

void listing_read(struct listing *listing, struct unwind_table *unwind, struct extent function);
void listing_free(struct listing *listing);

/* The name of the function that a call or a jump reaches through the GOT; else "". */
const char *step_import(const struct step *step);
/* Whether it is a call, or a jump that stands for one. */
bool listing_calls(const struct listing *listing, const struct step *step);

/* Of an operand just before a step. The list lasts as long as the listing. */
origin_list origins_of(const struct listing *listing, const struct step *step,
                       struct operand operand);
origin_list origins_of_argument(const struct listing *listing, const struct step *call, int index);
/* Of the address at which a step stores. */
origin_list origins_of_destination(const struct listing *listing, const struct step *store);

#endif
