/* Under protection keys: whose region a new block goes into. */
#ifndef HEAP_OWNERS_H
#define HEAP_OWNERS_H

#include "rtld/blocks/sites.h"
#include "rtld/keys/regions.h"

/* The allocation call that a thread is in. */
struct heap_call {
    uintptr_t from; /* Its return address. */
    enum known_function function;
    uint32_t site; /* Of the block that it is given, which a new one takes over. */
    const struct compartment *peer;
};

/* The code that called it, even across a crossing. */
uintptr_t heap_call_origin(const struct heap_call *request);

/* Whether reallocating a block of the C runtime's makes it the client's, and so must move it. */
bool heap_call_hands_over(const struct heap_call *request);
bool owners_is_handing_over(void);

/* site_of_caller, for a new block. */
uint32_t owners_site(void);
/* The same for caller_at, with any rights; 0 if it is not known yet. */
uint32_t owners_known_site(uintptr_t sp, uintptr_t fp);

#endif
