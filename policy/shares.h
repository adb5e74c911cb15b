/* Questions about memory: `confined`, `private` and `shares`. Freestanding, like query.h. */
#ifndef POLICY_SHARES_H
#define POLICY_SHARES_H

#include "policy/query.h"

#define POLICY_SITE_SPELLINGS 3

struct policy_memory {
    struct policy_name owner;
    enum policy_rule_flag region;
    const char
        *site[POLICY_SITE_SPELLINGS];  /* Where a heap block was allocated. Any may be NULL. */
    const struct policy_rule *lent_by; /* A rule whose `frames` or `variables` name it, or NULL. */
};

/* Whether a share's `owner` matches. */
bool policy_shares_from(const struct policy_table *table, const struct policy_rule *rule,
                        struct policy_name owner);

/*
 * Whether the table declares a compartment of this name with the property; or, for
 * POLICY_PROPERTY_COUNT, at all.
 */
bool policy_declares(const struct policy_table *table, struct policy_name name,
                     enum policy_property property);

/* Whether the table gives any compartment the property. */
bool policy_uses(const struct policy_table *table, enum policy_property property);

/* The union of the permissions that `shares` give. */
unsigned policy_shared(const struct policy_table *table, struct policy_name subject,
                       const struct policy_memory *memory);

/* Whether some rule's `sites` pick this memory out from the rest of its owner's heap. */
bool policy_names_site(const struct policy_table *table, const struct policy_memory *memory);

#endif
