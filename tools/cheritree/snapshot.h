/*
 * What one compartment can reach at one moment. This is all that the reports know: a source of
 * memory, such as process/, fills in the first half, and snapshot_finish works out the rest.
 */
#ifndef CHERITREE_SNAPSHOT_H
#define CHERITREE_SNAPSHOT_H

#include <stdbool.h>
#include <stdint.h>

#include "tools/lib/list.h"

enum permission {
    MAY_READ = 1,
    MAY_WRITE = 2,
    MAY_EXECUTE = 4,
};

enum kind {
    KIND_CODE,
    KIND_DATA,
    KIND_STACK,
    KIND_HEAP,
    KIND_MAPPING,
    KIND_COUNT
};

/* Values of a place's `parent` that are not the index of a place. */
#define FROM_REGISTER (UINT32_MAX - 1)
#define FROM_NOTHING UINT32_MAX /* A root: the compartment has it without holding a pointer. */

/* One thing that was reached, and the last pointer of a shortest path to it. Places may overlap. */
struct place {
    uint64_t start, end;
    uint64_t pointer;
    /* The address of that pointer. For a register, a number that the source chooses. */
    uint64_t holder;
    uint32_t parent;
    uint16_t owner;
    uint8_t kind : 4, permissions : 4;
    uint8_t note; /* The source's own. */
};

struct span {
    uint64_t start, end;
    uint8_t permissions;
    uint8_t kind; /* With the owner, only in a snapshot's `hardware`. */
    uint16_t owner;
};
typedef LIST(struct span) span_list;

struct interval {
    uint64_t start, end;
    uint32_t place; /* It gives the owner, the kind, the name and the path. */
    uint8_t permissions, hardware_permissions;
};

struct totals {
    uint64_t reachable, writable;
};

struct tally {
    struct totals totals, hardware;
    uint64_t by_kind[KIND_COUNT];
};

#define NO_PLACE UINT32_MAX

enum copy_state {
    COPY_LIVE,
    COPY_FREED,
    COPY_UNUSED,  /* On a stack, below its frames; or in the heap, outside any block. */
    COPY_RUNTIME, /* In the runtime's or the loader's own memory. */
    COPY_UNKNOWN, /* In the C library's heap, which does not tell live blocks from freed ones. */
};

/* A source gives all but the place and the permissions, which count for any one of its bytes. */
struct copy {
    uint64_t start, end;
    uint32_t place; /* The nearest that holds it, or NO_PLACE. */
    uint16_t owner;
    uint8_t kind, state, permissions, hardware_permissions;
};

#define MOST_COPIES 100000

struct secret {
    const char *file; /* NULL for --find. */
    const char *bytes;
    size_t size;
    LIST(struct copy) copies;
};
typedef LIST(struct secret) secret_list;

/* One place of a path, for people. Both are malloc'd. */
struct step {
    char *holder; /* "request->session"; NULL for a root. */
    char *target; /* "a block of 40 bytes from open_session (server.c:12)" */
};

struct snapshot;

struct source {
    /* Quick to find, never freed, and the same in another run: a symbol, or an allocation site. */
    const char *(*name)(const struct snapshot *snapshot, const struct place *place);
    struct step (*explain)(const struct snapshot *snapshot, uint32_t place);
    /* Adds the bounds of each symbol of that name. */
    void (*locate)(const struct snapshot *snapshot, const char *symbol, span_list *found);
    /* What a copy lies in, for people. Malloc'd. */
    char *(*describe)(const struct snapshot *snapshot, const struct copy *copy);
    /* Whether any access there faults, whatever `pages` says. May be NULL. */
    bool (*is_retracted)(const struct snapshot *snapshot, uint64_t address);
};

typedef LIST(const char *) name_list;

struct snapshot {
    const struct source *source;
    void *state;        /* The source's own. */
    const char *moment; /* "at http_print", "in process 1234" */
    bool is_exact;
    name_list owners;
    size_t compartment_count; /* Any later owners stand for memory that is no compartment's. */
    uint16_t from;
    LIST(struct place) places; /* By the length of their paths. */
    /* Both are sorted and disjoint. An exact source leaves them empty: its pointers tell all. */
    span_list pages;           /* All that the hardware lets it touch; */
    span_list hardware;        /* the part of that which the program is using; */
    const char *hardware_rule; /* and why, in a few words. */
    bool is_isolated;          /* Whether anything keeps it out of other compartments' memory. */
    secret_list secrets;
    bool has_unsearched;      /* Some memory could not be searched for them, */
    bool can_read_unsearched; /* and the hardware may let it read there. */
    name_list caveats;

    LIST(struct interval) intervals; /* Sorted and disjoint. */
    struct totals totals, hardware_totals;
    struct totals usable;  /* What its pointers give and the hardware allows too. */
    struct tally *tallies; /* For each owner. */
};

/* Once `pages` is whole, and in the order of addresses: some memory that the program is using. */
void snapshot_add_memory(struct snapshot *snapshot, struct span memory);
void snapshot_finish(struct snapshot *snapshot);
/* What the hardware allows for any of those bytes. */
unsigned snapshot_hardware_allows(const struct snapshot *snapshot, uint64_t start, uint64_t end);

static inline bool place_has_parent(const struct place *place)
{
    return place->parent < FROM_REGISTER;
}

static inline const struct place *place_of(const struct snapshot *snapshot,
                                           const struct interval *interval)
{
    return &snapshot->places.items[interval->place];
}

static inline void totals_add(struct totals *totals, uint64_t bytes, unsigned permissions)
{
    totals->reachable += bytes;
    totals->writable += permissions & MAY_WRITE ? bytes : 0;
}

/* Lengthens the last span if it can. */
void spans_append(span_list *spans, struct span span);

#define NO_OWNER (-1)
/* By its whole name, or by the NAME of OBJECT:NAME. Refuses one that could mean several. */
int snapshot_owner_named(const struct snapshot *snapshot, const char *name);
/* Sets `from`, or refuses with the list of compartments. */
void snapshot_choose(struct snapshot *snapshot, const char *name);

const char *kind_name(enum kind kind);
const char *permissions_name(unsigned permissions);

#endif
