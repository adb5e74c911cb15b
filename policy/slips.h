/* Finds a protection that was meant for a loaded object, and misses it. Freestanding. */
#ifndef POLICY_SLIPS_H
#define POLICY_SLIPS_H

#include "policy/query.h"

#define POLICY_SLIP_BYTES 1024

/* A part of a loaded object. */
struct policy_candidate {
    const struct policy_object *object;
    struct policy_name name;
    bool is_protected;
};

static inline bool policy_must_match(const struct policy_compartment *declared)
{
    return (policy_has(declared, POLICY_CONFINED) || policy_has(declared, POLICY_PRIVATE)) &&
           !policy_has(declared, POLICY_OPTIONAL);
}

static inline bool policy_kind_limits(uint32_t kind)
{
    return kind == POLICY_ACL || kind == POLICY_SYSCALL || kind == POLICY_PATH;
}

/*
 * Whether a glob of such a declaration, or the subject of such a rule, has never matched but nearly
 * matches a candidate that is not protected. If so, `message` has the place and both names. What
 * does match is marked in the table, which a program hands on to its children.
 */
bool policy_find_slip(struct policy_table *table, const struct policy_candidate *candidates,
                      size_t count, char message[POLICY_SLIP_BYTES]);

#endif
