/* A site is a compartment and the place in it that asked for a block, or freed one. */
#ifndef BLOCKS_SITES_H
#define BLOCKS_SITES_H

#include "base/hash.h"
#include "formats/debug.h"
#include "heap_machine.h"
#include "rtld/blocks/caller.h"
#include "rtld/core/set_aside.h"

struct site {
    uintptr_t return_address; /* 0 if there is no telling. */
    const struct compartment *compartment;
};

#define SITE_CHAIN_BITS 12
#define SITE_COMPARTMENT_SHIFT 48

/* With protection keys a site also has a variant (rtld/heap/owners.c) and its blocks' region. */
extern struct site_entry {
    uint64_t key;
    uint32_t next;
    uint32_t variant, region;
    bool is_written;           /* Its thrower has stored into its exception (rtld/heap/thrown.h). */
    struct plan_saves wrapper; /* If the site lies in an allocation wrapper: its frame. */
} * site_entries;
extern struct growing_table site_table;
extern uint32_t site_chains[1U << SITE_CHAIN_BITS];

void sites_start(void);
/* A library that allocates for its callers, which are then the ones to be named. */
void sites_look_through(const struct object *object);

/* The number for whoever called into the C runtime last; 0 if there is no room for it. */
uint32_t site_of_caller(void);
/* The same for caller_at, with any rights; 0 if it is not known yet. */
uint32_t site_known_for(uintptr_t sp, uintptr_t fp);
bool sites_are_full(void);
/* The compartment is NULL for number 0. */
struct site site_numbered(uint32_t number);

static inline uint64_t site_key(uint16_t compartment, uintptr_t return_address)
{
    return (uint64_t)compartment << SITE_COMPARTMENT_SHIFT | (return_address & POINTER_MASK);
}

static inline uint32_t site_find(uint64_t key, uint32_t variant)
{
    uint32_t number =
        __atomic_load_n(&site_chains[hash_slot(key, SITE_CHAIN_BITS)], __ATOMIC_ACQUIRE);
    while (number && (site_entries[number].key != key || site_entries[number].variant != variant))
        number = site_entries[number].next;
    return number;
}

uint32_t site_add(uint64_t key, uint32_t variant, uint32_t region);

static inline const struct plan_saves *site_wrapper(uint32_t number)
{
    const struct plan_saves *saves = &site_entries[number].wrapper;
    return saves->kind == PLAN_FRAME_UNKNOWN ? NULL : saves;
}

static inline uint32_t site_region(uint32_t number)
{
    return site_entries[number].region;
}

/* These two are for a number that may be forged. */
static inline bool site_exists(uint32_t number)
{
    return number < __atomic_load_n(&site_table.size, __ATOMIC_ACQUIRE) / sizeof *site_entries;
}

static inline bool site_is_of_region(uint32_t number, uint32_t region)
{
    return site_exists(number) && site_region(number) == region;
}

/* Another number for the same site (backtraces.h), or 0. */
uint32_t site_copy(uint32_t original);

void sites_describe(struct debug_heap *heap);

#endif
