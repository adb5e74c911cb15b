#include "rtld/purecap/reference.h"

#include "base/text.h"
#include "rtld/purecap/options.h"
#include "rtld/purecap/report.h"

#define KEPT_STANDING_BITS 12

const char *reference_name(const struct reference *reference)
{
    return reference->name_count    ? reference->names[0]
           : reference->is_function ? "an unnamed function"
                                    : "unnamed data";
}

static bool stays_in_object(const struct reference *reference)
{
    return reference->user->object == reference->owner->object;
}

static struct policy_target target_of(const struct reference *reference)
{
    return (struct policy_target){.names = reference->names,
                                  .name_count = reference->name_count,
                                  .compartment = reference->owner->compartment->name,
                                  .object = &reference->owner->object->facts,
                                  .is_function = reference->is_function,
                                  .is_ifunc = reference->is_indirect};
}

static bool is_loader_call(const struct reference *reference, const char *prefix)
{
    return reference->owner->compartment == LIBC_COMPARTMENT &&
           text_after(reference_name(reference), prefix);
}

bool reference_asks_loader(const struct reference *reference)
{
    return is_loader_call(reference, "dl_c18n_") || is_loader_call(reference, "cloison_");
}

/* It takes thousands of instructions to find, and many parts import the same functions. */
static struct policy_standing standing_of(const struct reference *reference,
                                          const struct policy_set *policies,
                                          const struct policy_target *wanted)
{
    static struct kept {
        uint64_t address;
        bool has_class; /* Which is looked up only if a table could name it. */
        struct policy_standing standing;
    } all_kept[1 << KEPT_STANDING_BITS];
    const struct object *object = reference->owner->object;
    if (!object->has_builtin_rules)
        return (struct policy_standing){.decision.verdict = POLICY_ALLOWED};
    bool is_known_by_address =
        reference->is_function && !reference->is_indirect && reference->name_count < MOST_ALIASES;
    if (!is_known_by_address)
        return policy_standing(policies, wanted);
    uint64_t address = object->base + reference->bounds.start;
    struct kept *kept = &all_kept[hash_slot(address, KEPT_STANDING_BITS)];
    bool needs_class = policies->user || policies->embedded;
    if (kept->address != address || (needs_class && !kept->has_class))
        *kept = (struct kept){address, needs_class, policy_standing(policies, wanted)};
    return kept->standing;
}

struct policy_decision reference_decide(const struct reference *reference)
{
    struct policy_name subject = reference->user->compartment->name;
    struct policy_target wanted = target_of(reference);
    struct policy_set policies = options.policies;
    policies.embedded = reference->user->object->policy;
    struct policy_standing standing = standing_of(reference, &policies, &wanted);
    struct policy_decision decision =
        policy_decide_given(&policies, &standing, subject, &wanted, stays_in_object(reference));
    if (decision.verdict == POLICY_DENIED && !reference_crosses(reference))
        return (struct policy_decision){.verdict = POLICY_ALLOWED};
    if (is_loader_call(reference, "dl_c18n_") && reference_crosses(reference) &&
        !is_loader_call(reference, "dl_c18n_get_trampoline_target") &&
        !policy_grants_explicitly(options.policies.user, subject, &wanted))
        return (struct policy_decision){.verdict = POLICY_DENIED};
    return decision;
}

struct denial reference_denial(const struct reference *reference, struct policy_decision decision)
{
    return (struct denial){.kind = reference->is_function ? DENIED_FUNCTION : DENIED_VARIABLE,
                           .symbol = reference_name(reference),
                           .subject = reference->user->compartment->name.full,
                           .owner = reference->owner->compartment->name.full,
                           .table = decision.table,
                           .rule = decision.rule};
}

bool reference_is_restricted(const struct reference *reference)
{
    struct policy_name subject = reference->user->compartment->name;
    return policy_limit(options.policies.user, POLICY_ACL, subject) ||
           policy_limit(reference->user->object->policy, POLICY_ACL, subject);
}

static bool lets_write(const struct policy_table *table, struct policy_name subject,
                       const struct policy_target *wanted)
{
    return !policy_limit(table, POLICY_ACL, subject) ||
           (policy_granted(table, subject, wanted) & POLICY_WRITE);
}

bool reference_may_write(const struct reference *reference)
{
    struct policy_name subject = reference->user->compartment->name;
    struct policy_target wanted = target_of(reference);
    struct policy_decision decision = reference_decide(reference);
    if (decision.verdict == POLICY_DENIED) {
        struct denial denial = reference_denial(reference, decision);
        report_denial(&denial);
        return true;
    }
    bool user_lets = lets_write(options.policies.user, subject, &wanted);
    /* A link's short names mean only its own compartments. */
    if (!stays_in_object(reference))
        wanted.compartment.local = NULL;
    const struct policy_table *embedded = reference->user->object->policy;
    return (decision.rule && decision.table != embedded) ||
           (user_lets && lets_write(embedded, subject, &wanted));
}
