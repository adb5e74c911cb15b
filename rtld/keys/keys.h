/*
 * Enforces `confined`, `private` and `shares` with protection keys.
 *
 *     a range      of pages belongs to a region (ranges.h)
 *     a region     is one owner's stacks, data or heap, and has an audience (regions.h)
 *     an audience  says what each compartment may do, and holds a key (keyring.h)
 *     a role       is a compartment, or the C runtime working for one, and has rights to keys
 *
 * The rights register holds either the running role's rights or, inside the runtime, all of them.
 * It may allow too little for a moment, since a fault is judged afresh (faults.h); never too much.
 */
#ifndef KEYS_KEYS_H
#define KEYS_KEYS_H

#include "keys_machine.h"
#include "trampolines/thread.h"

extern bool keys_are_on;
/* If so, every compartment is an adversary of some other, and none may touch the runtime's state.
 */
extern bool keys_guard_everyone;

/* Twice a compartment's id, plus one while the C runtime is working for it with its own rights too.
 */
struct role {
    uint32_t rights;
    uint32_t flags; /* ROLE_SERVES, ROLE_WRITES_STACKS; and in the even one, ROLE_IS_CONFINED. */
};
extern struct role roles[2 * MOST_COMPARTMENTS];
#define ROLE_OF_RUNTIME 0U

static inline struct compartment *role_holder(uint32_t role)
{
    return &compartments[role / 2];
}

static inline uint32_t role_on_entering(uint32_t role, const struct compartment *callee)
{
    return callee->serves ? role | 1 : 2U * callee->word.id;
}

static inline bool role_is_guarded(uint32_t role)
{
    return role != ROLE_OF_RUNTIME && (keys_guard_everyone || role_holder(role)->is_confined);
}

/* Takes all rights, on entering the runtime; and gives up all but the running role's. */
static inline void keys_open(void)
{
    if (keys_are_on)
        arch_open_rights();
}

static inline void keys_close(void)
{
    if (keys_are_on)
        arch_load_rights(&roles[context_current()->role].rights);
}

/* Before anything else is allocated. Refuses if the policy needs keys and there are none. */
void keys_start(void);
/* Once the first thread can take signals. */
void keys_begin_guarding(void);

/* Makes pages the runtime's: readable, but not writable, by guarded compartments. */
void keys_trust(uintptr_t start, size_t size, int protection);
/* Likewise for writable pages that they must not even read. */
void keys_hide(uintptr_t start, size_t size);
/* sys_allocate, for the first kind. */
void *keys_allocate(size_t size);

/* Tries an access with the running role's rights, before the runtime makes it with its own. */
void keys_require(uintptr_t address, size_t size, bool writes);

/* Whether the function by which a serving compartment was entered matches one of some globs. */
bool keys_entered_by(const struct trusted_frame *frame, const char *const *globs);
/* Or in dlsym or dlclose, at the wish of a compartment and not of the C library. */
bool keys_is_in_dlopen(void);
/* The newest frame whose caller does not serve, or NULL; and where that caller made its call. */
struct trusted_frame *keys_client_frame(void);
uintptr_t keys_call_site(struct trusted_frame *frame);

#endif
