#include "policy/overview.h"

struct policy_claim policy_claim_name(const struct policy_table *table, enum policy_list list,
                                      const char *name)
{
    return policy_claim_object(table, list, &(struct policy_object){.soname = name});
}

bool policy_concerns(const struct policy_table *table, const struct policy_object *object)
{
    struct policy_target any = {.object = object, .is_ifunc = true};
    for (uint32_t i = 0; table && i < table->rules.count; i++)
        if (policy_fits_definer(table, &policy_rules(table)[i], &any))
            return true;
    return false;
}

const struct policy_compartment *policy_catch_all(const struct policy_table *table)
{
    for (uint32_t i = 0; table && i < table->compartments.count; i++)
        if (policy_has(&policy_compartments(table)[i], POLICY_CATCH_ALL))
            return &policy_compartments(table)[i];
    return NULL;
}

const char *policy_first_protection(const struct policy_table *table, struct policy_place *place)
{
    if (table && table->unlisted.line) {
        *place = table->unlisted;
        return "unlisted";
    }
    for (uint32_t i = 0; table && i < table->compartments.count; i++) {
        const struct policy_compartment *compartment = &policy_compartments(table)[i];
        bool confined = policy_has(compartment, POLICY_CONFINED);
        if (confined || policy_has(compartment, POLICY_PRIVATE)) {
            *place = compartment->properties[confined ? POLICY_CONFINED : POLICY_PRIVATE];
            return confined ? "confined" : "private";
        }
    }
    for (uint32_t i = 0; table && i < table->rules.count; i++) {
        const struct policy_rule *rule = &policy_rules(table)[i];
        if (rule->kind == POLICY_SHARE) {
            *place = rule->place;
            return "shares";
        }
    }
    return NULL;
}
