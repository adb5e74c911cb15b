#include "policy/decide.h"

#include <string.h>

static struct policy_assignment assign_by(const struct policy_table *table,
                                          struct policy_claim claim)
{
    struct policy_assignment assignment = {.claim = claim};
    if (!assignment.claim.pattern)
        return assignment;
    const struct policy_compartment *compartment =
        &policy_compartments(table)[assignment.claim.pattern->owner];
    assignment.table = table;
    assignment.name = policy_string(table, compartment->name);
    assignment.reason = policy_string(table, compartment->comment);
    if (policy_has(compartment, POLICY_NATIVE_STACK))
        assignment.native_stack_reason =
            *assignment.reason ? assignment.reason : "the policy sets native_stack";
    return assignment;
}

static struct policy_assignment assign_in(const struct policy_table *table,
                                          const struct policy_object *object)
{
    struct policy_assignment assignment =
        assign_by(table, policy_claim_object(table, POLICY_LIBRARIES, object));
    return assignment.name
               ? assignment
               : assign_by(table, policy_claim_object(table, POLICY_DEPENDENTS, object));
}

struct policy_assignment policy_assign(const struct policy_set *set,
                                       const struct policy_object *object)
{
    struct policy_assignment builtin = assign_in(set->builtin, object);
    if (builtin.name && strcmp(builtin.name, POLICY_LIBC) == 0)
        return builtin;

    struct policy_assignment assignment = assign_in(set->user, object);
    if (!assignment.name)
        assignment = builtin;
    if (!assignment.name) {
        bool has_soname = object->soname && *object->soname;
        assignment.name = has_soname ? object->soname : text_file_name(object->path);
        assignment.reason = "";
    }
    /* A runtime that scans its stack still does so under another name. */
    if (!assignment.native_stack_reason)
        assignment.native_stack_reason = builtin.native_stack_reason;
    if (!assignment.native_stack_reason && object->imports_stack_end)
        assignment.native_stack_reason = "it imports __libc_stack_end to find the stack's bounds";
    return assignment;
}

struct policy_assignment policy_assign_part(const struct policy_set *set, const char *full_name)
{
    struct policy_assignment assignment =
        assign_by(set->user, policy_claim_part(set->user, full_name));
    return assignment.name ? assignment
                           : (struct policy_assignment){.name = full_name, .reason = ""};
}

const char *policy_resolved_name(const struct policy_object *object)
{
    const char *name = object->real_path ? text_file_name(object->real_path) : NULL;
    bool has_soname = object->soname && *object->soname;
    return name && !has_soname && strcmp(name, text_file_name(object->path)) != 0 ? name : NULL;
}

static struct policy_decision decide_in(const struct policy_table *table,
                                        struct policy_name subject,
                                        const struct policy_target *target)
{
    const struct policy_rule *rule = policy_trust(table, subject, target);
    if (rule)
        return (struct policy_decision){POLICY_RUNS_IN_CALLER, table, rule};
    rule = policy_implied(table, target);
    if (rule)
        return (struct policy_decision){POLICY_ALLOWED, table, rule};
    rule = policy_acl_denial(table, subject, target);
    if (!rule)
        rule = policy_export_denial(table, subject, target);
    return (struct policy_decision){rule ? POLICY_DENIED : POLICY_ALLOWED, table, rule};
}

static bool is_final(struct policy_decision builtin)
{
    return builtin.rule && builtin.verdict != POLICY_ALLOWED;
}

struct policy_standing policy_standing(const struct policy_set *set,
                                       const struct policy_target *target)
{
    if (target->class_name || (target->object && target->object->is_ordinary))
        return (struct policy_standing){{.verdict = POLICY_ALLOWED}, target->class_name};
    struct policy_standing standing = {decide_in(set->builtin, POLICY_EVERY_CALLER, target), NULL};
    if (!is_final(standing.decision) && (set->user || set->embedded))
        standing.class_name = policy_class_of(set->builtin, target);
    return standing;
}

struct policy_decision policy_decide_given(const struct policy_set *set,
                                           const struct policy_standing *standing,
                                           struct policy_name subject,
                                           const struct policy_target *target, bool same_object)
{
    struct policy_decision builtin = standing->decision;
    if (is_final(builtin) || (!set->user && !set->embedded))
        return builtin;
    struct policy_target classed = *target;
    classed.class_name = standing->class_name;
    struct policy_decision user = decide_in(set->user, subject, &classed);
    if (user.verdict == POLICY_RUNS_IN_CALLER)
        return user;
    if (builtin.rule)
        return builtin;
    if (user.verdict == POLICY_DENIED)
        return user;

    if (!same_object)
        classed.compartment.local = NULL;
    struct policy_decision embedded = decide_in(set->embedded, subject, &classed);
    return embedded.rule ? embedded : user;
}

struct policy_decision policy_decide(const struct policy_set *set, struct policy_name subject,
                                     const struct policy_target *target, bool same_object)
{
    struct policy_standing standing = policy_standing(set, target);
    return policy_decide_given(set, &standing, subject, target, same_object);
}
