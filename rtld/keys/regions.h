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
};
extern struct region *regions;

void regions_start(void);
/* Gives a new compartment its shares, and its own stack region. */
void regions_add_compartment(struct compartment *compartment);

uint32_t region_of(struct compartment *owner, enum policy_rule_flag kind);
/* A mapping has no record of its site but its region. */
uint32_t region_of_site(struct compartment *owner, uintptr_t site, bool is_mapping);
uint32_t region_of_pair(struct compartment *owner, const struct compartment *peer);

/* Puts pages into a region, and takes them out once they are unmapped or the runtime's again. */
void region_take(uint32_t region, uintptr_t start, size_t size, int protection);
void regions_forget(uintptr_t start, size_t size);

/* These need the keys' lock. */
void region_take_locked(uint32_t region, uintptr_t start, size_t size, int protection);
enum level region_level(uint32_t region, uint32_t role);
void region_grant(uint32_t region, struct compartment *subject, enum level level);

#endif
