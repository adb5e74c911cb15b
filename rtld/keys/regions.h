/* The units in which memory is owned and shared. */
#ifndef KEYS_REGIONS_H
#define KEYS_REGIONS_H

#include "policy/shares.h"
#include "rtld/keys/keyring.h"
#include "rtld/keys/ranges.h"

#define MOST_REGIONS (1U << 17)

/* The first regions have a fixed key, and no owner. */
enum {
    REGION_COMMON,  /* Anyone reads and writes it. */
    REGION_RUNTIME, /* The C runtime's. A confined compartment's own writes are looked at first. */
    REGION_THROWN,  /* Exceptions in flight; guarded like REGION_RUNTIME. */
    REGION_LOADER,  /* Guarded compartments only read it. */
    FIRST_OWNED_REGION,
};

static inline bool region_is_owned(uint32_t region)
{
    return region != NO_REGION && region >= FIRST_OWNED_REGION;
}

static inline bool region_is_runtimes(uint32_t region)
{
    return region == REGION_RUNTIME || region == REGION_THROWN;
}

struct region {
    struct compartment *owner;
    enum policy_rule_flag kind;
    uintptr_t site;                 /* If it holds only what was allocated there. */
    const struct compartment *peer; /* If it holds only what was allocated to share with that. */
    struct audience *audience;
    uint32_t parent; /* If not 0, it is a part of that region, and open to all that that one is. */
    const struct policy_rule *lent_by;
    bool is_thrown; /* The owner's exceptions, without their headers (rtld/heap/thrown.h). */
};
extern struct region *regions;

static inline bool region_is_thrown(uint32_t region)
{
    return region == REGION_THROWN || (region_is_owned(region) && regions[region].is_thrown);
}

/* The policies that may share an object's memory. Any may be NULL. */
#define SHARE_TABLE_COUNT 3
const struct policy_table *regions_table(const struct object *owner, size_t which);

void regions_start(void);
/* Gives a new compartment its shares, and its own stack region. */
void regions_add_compartment(struct compartment *compartment);

/* A cage may start threads, or be able to write another's stack, but not both. */
enum reach {
    REACH_BY_THREAD = 1,
    REACH_INTO_STACK = 2
};
void regions_note_reach(struct compartment *subject, enum reach reach);

uint32_t region_of(struct compartment *owner, enum policy_rule_flag kind);
/* A mapping has no record of its site but its region. */
uint32_t region_of_site(struct compartment *owner, uintptr_t site, bool is_mapping);
/* For the blocks that a wrapper in the region `inner` allocates for the call at `site`. */
uint32_t region_behind(uint32_t inner, uintptr_t site);
uint32_t region_of_pair(struct compartment *owner, const struct compartment *peer);
uint32_t region_of_thrown(struct compartment *thrower);

/* Puts pages into a region, and takes them out once they are unmapped or the runtime's again. */
void region_take(uint32_t region, uintptr_t start, size_t size, int protection);
void regions_forget(uintptr_t start, size_t size);

/* These need the keys' lock. */
int region_key(uint32_t region);
void region_take_locked(uint32_t region, uintptr_t start, size_t size, int protection);
/* The part of a stack or of data that a rule lends; or, in an audit, that has this mark. */
uint32_t region_within(uint32_t parent, const struct policy_rule *rule, uintptr_t mark);
enum level region_level(uint32_t region, uint32_t role);
void region_grant(uint32_t region, struct compartment *subject, enum level level);
void region_change_audience(uint32_t region, struct audience *draft);

#endif
