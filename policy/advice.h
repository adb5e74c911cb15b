/* Spells names and rules as a policy would. The runtime that enforces leaves it to the helper. */
#ifndef POLICY_ADVICE_H
#define POLICY_ADVICE_H

#include "policy/denial.h"

/* Takes a character from `*name`, and returns the piece of a glob that matches it. */
struct policy_glob_piece {
    char text[5];
};
struct policy_glob_piece policy_glob_quote(const char **name, bool is_bracketed);
/* A name such as [libc] stands for itself, brackets and all. */
bool policy_name_is_bracketed(const char *name);

/* The key of the list that narrows a share of the region with this name. */
static inline const char *policy_narrowing_key(const char *region)
{
    return *region == 's' ? "frames" : *region == 'd' ? "variables" : "sites";
}

/* The line of a report that gives the rule in "shares" or "paths" for such a denial. */
void policy_advise(const struct denial *denial, char line[LINE_BYTES]);

#endif
