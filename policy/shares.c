#include "policy/shares.h"

#include <string.h>

static bool is_named(const char *declared, struct policy_name name)
{
    return (name.full && strcmp(declared, name.full) == 0) ||
           (name.local && strcmp(declared, name.local) == 0);
}

bool policy_declares(const struct policy_table *table, struct policy_name name,
                     enum policy_property property)
{
    for (uint32_t i = 0; table && i < table->compartments.count; i++) {
        const struct policy_compartment *declared = &policy_compartments(table)[i];
        if ((property == POLICY_PROPERTY_COUNT || policy_has(declared, property)) &&
            is_named(policy_string(table, declared->name), name))
            return true;
    }
    return false;
}

bool policy_uses(const struct policy_table *table, enum policy_property property)
{
    for (uint32_t i = 0; table && i < table->compartments.count; i++)
        if (policy_has(&policy_compartments(table)[i], property))
            return true;
    return table && property == POLICY_CONFINED && table->unlisted.line;
}

bool policy_shares_from(const struct policy_table *table, const struct policy_rule *rule,
                        struct policy_name owner)
{
    struct policy_name_search search = policy_search_name(
        table, POLICY_SHARE_OWNERS, (uint32_t)(rule - policy_rules(table)), owner);
    return policy_next_name_match(&search);
}

static bool site_matches(const struct policy_table *table, const struct policy_rule *rule,
                         const struct policy_memory *memory)
{
    for (size_t i = 0; i < POLICY_SITE_SPELLINGS; i++) {
        struct policy_search search = policy_search(
            table, POLICY_SITES, (uint32_t)(rule - policy_rules(table)), memory->site[i]);
        if (policy_next_match(&search))
            return true;
    }
    return false;
}

static bool covers(const struct policy_table *table, const struct policy_rule *rule,
                   const struct policy_memory *memory)
{
    bool is_heap = memory->region == POLICY_REGION_HEAP;
    bool is_narrowed =
        rule->flags & (is_heap                                 ? POLICY_HAS_SITES
                       : memory->region == POLICY_REGION_STACK ? POLICY_HAS_FRAMES
                                                               : POLICY_HAS_VARIABLES);
    return rule->kind == POLICY_SHARE && (rule->flags & memory->region) &&
           policy_shares_from(table, rule, memory->owner) &&
           (!is_narrowed ||
            (is_heap ? site_matches(table, rule, memory) : rule == memory->lent_by));
}

unsigned policy_shared(const struct policy_table *table, struct policy_name subject,
                       const struct policy_memory *memory)
{
    unsigned permissions = 0;
    struct policy_name_search subjects =
        policy_search_name(table, POLICY_SUBJECTS, POLICY_SHARE, subject);
    for (const struct policy_pattern *match; (match = policy_next_name_match(&subjects));) {
        const struct policy_rule *first = &policy_rules(table)[match->owner];
        for (const struct policy_rule *rule = first;
             rule < policy_rules(table) + table->rules.count; rule++)
            if (rule->subject == first->subject && covers(table, rule, memory))
                permissions |= rule->permissions;
    }
    return permissions;
}

bool policy_names_site(const struct policy_table *table, const struct policy_memory *memory)
{
    for (uint32_t i = 0; table && i < table->rules.count; i++) {
        const struct policy_rule *rule = &policy_rules(table)[i];
        if ((rule->flags & POLICY_HAS_SITES) && covers(table, rule, memory))
            return true;
    }
    return false;
}
