/* A slot that is being bound, and what the policy says of it. */
#ifndef PURECAP_REFERENCE_H
#define PURECAP_REFERENCE_H

#include "policy/denial.h"
#include "rtld/purecap/object.h"

struct reference {
    const struct part *user, *owner;
    struct capability *slot;
    struct range bounds; /* In the owner's file. A function starts at its start. */
    uint64_t addend;
    bool is_function, is_indirect, is_call, is_constant;
    const char **names; /* Room for MOST_ALIASES. */
    size_t name_count;
};

static inline const char *path_of(const struct part *part)
{
    return part->object->facts.path;
}

static inline bool reference_crosses(const struct reference *reference)
{
    return reference->user->compartment != reference->owner->compartment;
}

const char *reference_name(const struct reference *reference);

/* Whether the function asks the loader about its caller, and so runs in that one's compartment. */
bool reference_asks_loader(const struct reference *reference);

struct policy_decision reference_decide(const struct reference *reference);
struct denial reference_denial(const struct reference *reference, struct policy_decision decision);

/* Whether any `acls` hold its user. */
bool reference_is_restricted(const struct reference *reference);

/* For another compartment's variable. One that is denied altogether is reported here. */
bool reference_may_write(const struct reference *reference);

#endif
