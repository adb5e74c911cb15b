/* What a function does with the registers that it is called with, it and those that it calls. */
#ifndef ANALYSIS_X86_64_USAGE_H
#define ANALYSIS_X86_64_USAGE_H

#include "tools/lib/address_map.h"
#include "tools/lib/analysis/x86_64/effects.h"

/* Each set says whether it holds all that may be so, or only what surely is. */
struct usage {
    register_set reads; /* May: the caller's value is read, other than to be saved and restored. */
    register_set
        escapes; /* May: it is there for code that was not read, and that may have no gate. */
    register_set computes; /* Surely: it is computed with. */
    register_set copies;   /* Surely: it is copied. */
    register_set stacks;   /* Surely: it is put on the stack. */
    register_set changes;  /* May: it is not there at the return. */
    register_set loses;    /* Surely: it is overwritten, and no copy is made. */
    register_set restores; /* Surely: it is saved, and put back for each return. */
    register_set results;  /* May: at a return, the register holds what the function put there. */
    register_set garbage;  /* Surely: at some return, it holds what a System V function left. */
    uint32_t pops;         /* Bytes of arguments. */
    bool is_open; /* It may run code that was not read, and that is not known to be System V. */
    bool returns, never_returns; /* Each surely. */
};

/* `known` keeps the answers so far. The result is valid until the next call. */
const struct usage *usage_of(const struct survey *survey, struct address_map *known,
                             uint32_t function);

#endif
