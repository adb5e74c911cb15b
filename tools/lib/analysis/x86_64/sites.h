/* Decides which bytes each patch takes. */
#ifndef ANALYSIS_X86_64_SITES_H
#define ANALYSIS_X86_64_SITES_H

#include "formats/x86_64/patch.h"
#include "tools/lib/analysis/x86_64/decode.h"

enum site_kind {
    SITE_UNPLACED,
    SITE_JUMP,   /* A jump to the stub. */
    SITE_ISLAND, /* A short jump to spare bytes nearby, which hold the jump. */
    SITE_TRAP,   /* No room for either: a one-byte fault, which the signal handler completes. */
};

struct site {
    uint32_t start;
    uint32_t moved_end; /* The instructions up to here run in the stub. */
    uint32_t end;       /* Padding after them may be taken too. */
    uint32_t island;
    enum site_kind kind;
    bool moves_call;
    struct gate *gate; /* NULL for a system call. */
};

struct sites {
    LIST(struct site) list; /* Sorted. */
};

bool sites_can_move(struct instruction *instruction);
void sites_place(struct survey *survey, struct sites *sites);

#endif
