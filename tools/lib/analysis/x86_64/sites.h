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
    bool moves_call, moves_loop_head;
    uint32_t pushes;   /* That come before the patch which wakes its gate (sleepers.c). */
    struct gate *gate; /* NULL for a system call, and for code that is only in the way. */
};

struct sites {
    LIST(struct site) list;  /* Sorted. */
    LIST(struct site) added; /* These join the list once no pass over it is under way. */
};

void sites_place(struct survey *survey, struct sites *sites);

bool sites_can_move(struct instruction *instruction);
/* Widens the site to at least `size` bytes, if it can. The caller claims them. */
bool sites_widen(const struct survey *survey, struct site *site, uint32_t size);
/* Has a jump take fewer instructions, if there is padding for an island. */
bool sites_shorten(struct survey *survey, struct site *site);
void sites_claim(struct survey *survey, uint32_t start, uint32_t end);
void sites_add(struct survey *survey, struct sites *sites, struct site site);
/* Whether one of the list starts there, placed or not. */
bool sites_has(const struct sites *sites, uint32_t address);

static inline struct site site_at(uint32_t address, struct gate *gate)
{
    return (struct site){.start = address, .moved_end = address, .end = address, .gate = gate};
}

#endif
