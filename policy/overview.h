/* The questions that the runtime never asks. Freestanding, like query.h. */
#ifndef POLICY_OVERVIEW_H
#define POLICY_OVERVIEW_H

#include "policy/query.h"

/* NULL when `size` untrusted bytes are a table that is safe to query; otherwise what is wrong. */
const char *policy_validate(const void *block, size_t size);

static inline bool policy_list_is_of_compartment(uint32_t list)
{
    return list < POLICY_SUBJECTS;
}

/* Who claims a name in POLICY_FILES (one spelling at a time), POLICY_SYMBOLS and so on. */
struct policy_claim policy_claim_name(const struct policy_table *table, enum policy_list list,
                                      const char *name);

/* The compartment with "default": true, or NULL. */
const struct policy_compartment *policy_catch_all(const struct policy_table *table);

/* False if each rule of the table is limited to the symbols of other objects. */
bool policy_concerns(const struct policy_table *table, const struct policy_object *object);

/*
 * The key ("unlisted", "confined", "private" or "shares") of the first memory protection that the
 * table asks for, with its place; NULL if it asks for none.
 */
const char *policy_first_protection(const struct policy_table *table, struct policy_place *place);

#endif
