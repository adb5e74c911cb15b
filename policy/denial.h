/* The wording of what a policy forbids, for every target. */
#ifndef POLICY_DENIAL_H
#define POLICY_DENIAL_H

#include "policy/lessons.h"
#include "policy/query.h"

#define LONGEST_CHAIN 24

struct denial {
    enum denial_kind kind;
    const char *symbol, *subject, *owner;
    const struct policy_table *table;
    const struct policy_rule *rule; /* NULL if what is missing is an explicit grant. */
    const char *label;              /* To show in place of an empty symbol. */
    const char *site, *detail;      /* For memory. Either may be NULL. */
    bool may_fail; /* It is a system call that is to fail, and not to end the process. */
};

const char *denial_name(const struct denial *denial);

/* True the first time that it is asked about each distinct denial. */
bool denial_is_new(const struct denial *denial);

/* `ending` says why it was let pass, or is empty. Returns whether advice.h has a rule to add. */
#define PASSED_BY_AUDIT " (let pass by --audit)"
bool denial_say(const struct denial *denial, const char *ending);

/* `names` holds the running compartment and then its callers; `has_more`, if not all of them. */
void denial_say_chain(const char *const *names, size_t count, bool has_more);

/* Refuses to go on if two compartments claim `what`. */
void denial_refuse_rivals(const struct policy_table *table, struct policy_claim claim,
                          const char *what);

#endif
