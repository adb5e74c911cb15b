#include "policy/membership.h"

#include "policy/shares.h"

/* What is said of a split library as a whole holds for its parts. */
static bool protects(const struct policy_set *set, const struct policy_object *object,
                     struct policy_name part, enum policy_property property)
{
    struct policy_claim whole = policy_claim_object(set->user, POLICY_LIBRARIES, object);
    return policy_declares(set->user, part, property) ||
           policy_declares(set->embedded, part, property) ||
           (whole.pattern &&
            policy_has(&policy_compartments(set->user)[whole.pattern->owner], property));
}

struct policy_membership policy_membership(const struct policy_set *set,
                                           const struct policy_object *object,
                                           struct policy_name part)
{
    struct policy_assignment assigned =
        part.full ? policy_assign_part(set, part.full) : policy_assign(set, object);
    struct policy_name name = {assigned.name, part.local};
    if (!part.local && !assigned.table)
        name.local = policy_resolved_name(object);
    return (struct policy_membership){
        .assigned = assigned,
        .name = name,
        .is_restricted =
            policy_restriction(set->user, name) || policy_restriction(set->embedded, name),
        .is_filtered =
            policy_syscall_filter(set->user, name) || policy_syscall_filter(set->embedded, name),
        .has_exports =
            policy_has_exports(set->user, name) || policy_has_exports(set->embedded, name),
        .is_confined = protects(set, object, name, POLICY_CONFINED),
        .is_private = protects(set, object, name, POLICY_PRIVATE),
    };
}
