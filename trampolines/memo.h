/*
 * What the general path has worked out, for itself and for the trampolines' assembly to reuse. Each
 * entry is one word, so threads and signal handlers share these tables without a lock.
 */
#ifndef TRAMPOLINES_MEMO_H
#define TRAMPOLINES_MEMO_H

#include "machine.h"

union call_site {
    uint64_t all;
    struct {
        uint64_t kind : SITE_KIND_BITS;
        int64_t offset : SITE_OFFSET_BITS;
        uint64_t address_high : 64 - SITE_ADDRESS_SHIFT;
    };
};

/* Calls that the policy allows: the caller's id, the function's body, and whether it crosses. */
extern uint64_t memo_verdicts[1 << VERDICT_BITS];
/* The frames of call sites (struct plan_frame), by the low bits of the return address. */
extern uint64_t memo_sites[1 << CALL_SITE_BITS];
/* Addresses that have been found to be the body of a gate. */
#define BODY_BITS 9
extern uint64_t memo_bodies[1 << BODY_BITS];
/* Searches for an exception's handler that have succeeded (trampolines/handlers.h). */
#define HANDLER_BITS 9
extern uint64_t memo_handlers[1 << HANDLER_BITS];
/* Where the loader lies, once a light function has been let run in a caller under keys. */
extern struct span {
    uintptr_t start, size;
} memo_loader;

/* In a key. No address has this bit, so code that jumps to a trampoline cannot name such a key. */
#define VERDICT_IS_FOR_C (1UL << 62)

static inline uint64_t verdict_key(uint16_t caller, uintptr_t body)
{
    return (uint64_t)caller << VERDICT_CALLER_SHIFT | body;
}

/* For a call that stays in a cage. It has the highest bit, so no return address makes another key.
 */
static inline uint64_t verdict_key_in_cage(uint32_t tag, uintptr_t from, uintptr_t body)
{
    return ((from ^ tag) | 1U << 31) << 32 ^ body;
}

/* The key, with VERDICT_CROSSES if the call does; or 0 if that is not known. */
uint64_t memo_verdict(uint64_t key);
void memo_set_verdict(uint64_t key, uint64_t verdict);

/* When an object has been unloaded, and its addresses may come to mean something else. */
void memo_forget(void);

#endif
