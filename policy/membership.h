/*
 * Which compartment a part of an object joins, and what the policies ask of it. The runtime, the
 * CHERI loader and `cloison check` all form their compartments from this. Freestanding.
 */
#ifndef POLICY_MEMBERSHIP_H
#define POLICY_MEMBERSHIP_H

#include "policy/decide.h"

struct policy_membership {
    struct policy_assignment assigned; /* It joins a group if `assigned.table` is set. */
    struct policy_name name;
    bool is_restricted; /* An ACL's subject matches it. */
    bool is_filtered;   /* The subject of a `syscalls` rule matches it. */
    bool has_paths;     /* The subject of a `paths` rule matches it. */
    bool has_exports, is_confined, is_caged, is_private;
    bool lets_calls_fail; /* Its "on_denial" is "fail". */
    bool is_deputy;       /* It keeps its own rights when a confined compartment calls it. */
    bool is_language_runtime, has_boundary;
};

/*
 * `part` is all NULL for a whole object, {NULL, ""} for the rest of a split one, and
 * {"OBJECT:NAME", "NAME"} for a named part. The result may point into it.
 */
struct policy_membership policy_membership(const struct policy_set *set,
                                           const struct policy_object *object,
                                           struct policy_name part);

/* NULL if it can be. `is_limited` by both `acls` and `syscalls`. */
const char *policy_why_not_caged(bool is_program, bool is_limited, bool has_relro);

#endif
