/* policy/builtin.json, compiled into a table when Cloison is built. Freestanding. */
#ifndef POLICY_BUILTIN_H
#define POLICY_BUILTIN_H

#include "policy/table.h"

/* Hidden, so that a loader can reach it before it has relocated itself. */
extern const uint32_t policy_builtin_words[] __attribute__((visibility("hidden")));

static inline const struct policy_table *policy_builtin(void)
{
    return (const struct policy_table *)policy_builtin_words;
}

#endif
