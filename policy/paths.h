/* Questions about `paths`. Freestanding, like query.h. */
#ifndef POLICY_PATHS_H
#define POLICY_PATHS_H

#include "policy/query.h"

/* A `paths` rule whose subject matches, or NULL if the compartment may use any path. */
const struct policy_rule *policy_path_limit(const struct policy_table *table,
                                            struct policy_name subject);

/* That rule if none allows the use, else NULL. `is_argument`: the command line names the file. */
const struct policy_rule *policy_path_denial(const struct policy_table *table,
                                             struct policy_name subject, const char *path,
                                             bool is_argument, bool writes);

#endif
