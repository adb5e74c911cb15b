/*
 * The rights that the running code has to protection keys; rtld/keys/ decides what they are. The
 * rights register holds the running role's or, inside the runtime, all of them. It may allow too
 * little for a moment, since a fault is judged afresh, but never too much.
 */
#ifndef CORE_RIGHTS_H
#define CORE_RIGHTS_H

#include "keys_machine.h"
#include "rtld/core/thread.h"

extern bool keys_are_on;
/* Some compartment is private, so unconfined ones too are kept from the runtime's state. */
extern bool keys_guard_everyone;
/* The policy makes some compartment caged (rtld/keys/caged.h). */
extern bool keys_have_cages;

/* Role 2N is compartment N. Role 2N + 1 is the C runtime working for N, with the rights of both. */
struct role {
    uint32_t rights;
    uint32_t flags; /* The ROLE_ flags of layout.h. Only an even one is confined or caged. */
};

/* Added to an odd role while the unwinder runs in it, which may then read the Trusted Stack. */
#define UNWINDING_ROLES (2U * MOST_STACKS)
extern struct role roles[2 * UNWINDING_ROLES];
#define ROLE_OF_RUNTIME 0U

static inline uint16_t role_holder_id(uint32_t role)
{
    return role % UNWINDING_ROLES / 2;
}

static inline struct compartment *role_holder(uint32_t role)
{
    return &compartments[role_holder_id(role)];
}

static inline uint32_t role_on_entering(uint32_t role, const struct compartment *callee)
{
    return callee->serves ? role | 1 : 2U * callee->word.id;
}

static inline bool roles_are_apart(uint32_t role, uint32_t other)
{
    return role_holder(role) != role_holder(other) &&
           ((roles[role].flags | roles[other].flags) & ROLE_IS_ISOLATED);
}

/* Whether the first must not see what the second has. */
static inline bool role_is_kept_from(uint32_t role, uint32_t other)
{
    return role_holder(role) != role_holder(other) &&
           (role_holder(role)->is_confined || role_holder(other)->is_private);
}

/* The confined compartment whose rights apply now, or NULL. */
static inline const struct compartment *confined_holder(void)
{
    const struct compartment *holder = role_holder(context_current()->role);
    return holder->is_confined ? holder : NULL;
}

/* The caged compartment that is running, or NULL. A checked call runs in the next role. */
static inline const struct compartment *caged_runner(void)
{
    uint32_t role = keys_have_cages ? context_current()->role : ROLE_OF_RUNTIME;
    return roles[role].flags & ROLE_IS_CAGED ? role_holder(role) : NULL;
}

static inline bool role_is_guarded(uint32_t role)
{
    return role != ROLE_OF_RUNTIME && (keys_guard_everyone || role_holder(role)->is_confined);
}

/* For code that runs with the role's rights. */
static inline bool rights_cover_frames(void)
{
    return roles[context_current()->role].rights == ALL_RIGHTS;
}

/* Tries an access with the running role's rights, before the runtime makes it with its own. */
void rights_require(uintptr_t address, size_t size, bool writes);

/* Returns unless a caged compartment is running. */
void rights_forbid_leaving_stack(void);

/* Copies what a trampoline says that it has stored, up to its caller's stack pointer. */
void rights_take_registers(struct registers *copy, const struct registers *given);

/* arch_resume, with the rights of the role that the jump has led to. */
_Noreturn void rights_resume(const struct registers *registers);

#endif
