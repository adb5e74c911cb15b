/* Decisions that combine tables. The runtime and `cloison check` share them. Freestanding. */
#ifndef POLICY_DECIDE_H
#define POLICY_DECIDE_H

#include "policy/query.h"

struct policy_set {
    const struct policy_table *builtin;
    const struct policy_table *user;     /* May be NULL. */
    const struct policy_table *embedded; /* That of the subject's object; may be NULL. */
};

struct policy_assignment {
    const char *name;                 /* Points into a table or into the object's strings. */
    const char *reason;               /* The declaration's comment, or "". */
    const char *native_stack_reason;  /* NULL unless it runs on the thread's own stack. */
    const struct policy_table *table; /* The one that claimed the object, or NULL. */
    struct policy_claim claim;        /* In `table`. The caller must refuse if there is a rival. */
};

/*
 * An object's compartment: the first of [libc], the user's `libraries`, the user's `dependents`,
 * the built-in `libraries`, the built-in `dependents`, its soname and its file name.
 */
struct policy_assignment policy_assign(const struct policy_set *set,
                                       const struct policy_object *object);

/* The compartment of a split object's part "OBJECT:NAME": a group of the user's, or its own. */
struct policy_assignment policy_assign_part(const struct policy_set *set, const char *full_name);

/*
 * For an object that is not split, the `local` of its compartment's name: the file's own name if it
 * was reached by a symbolic link, so that a link cannot take it out of a rule's reach. Else NULL.
 */
const char *policy_resolved_name(const struct policy_object *object);

enum policy_verdict {
    POLICY_DENIED,
    POLICY_ALLOWED,
    POLICY_RUNS_IN_CALLER, /* Trusted: allowed, and with no crossing. */
};

struct policy_decision {
    enum policy_verdict verdict;
    const struct policy_table *table; /* With `rule`, what denied, trusted or implied it. */
    const struct policy_rule *rule;   /* NULL for a plain allowance. */
};

/*
 * Decides a reference between two compartments. Every table must allow it, unless the built-in or
 * the user's table trusts the function or the built-in one implies it. `same_object` says that the
 * target lies in the subject's object: only then do "" and bare names in the embedded table reach
 * it.
 */
struct policy_decision policy_decide(const struct policy_set *set, struct policy_name subject,
                                     const struct policy_target *target, bool same_object);

/* What the built-in table says of a target. It says the same to every subject. */
struct policy_standing {
    struct policy_decision decision;
    const char *class_name;
};

/* The two halves of policy_decide, for a caller that keeps the first, which costs the most. */
struct policy_standing policy_standing(const struct policy_set *set,
                                       const struct policy_target *target);
struct policy_decision policy_decide_given(const struct policy_set *set,
                                           const struct policy_standing *standing,
                                           struct policy_name subject,
                                           const struct policy_target *target, bool same_object);

#endif
