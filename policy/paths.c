#include "policy/paths.h"

const struct policy_rule *policy_path_limit(const struct policy_table *table,
                                            struct policy_name subject)
{
    struct policy_name_search search =
        policy_search_name(table, POLICY_SUBJECTS, POLICY_PATH, subject);
    const struct policy_pattern *match = policy_next_name_match(&search);
    return match ? &policy_rules(table)[match->owner] : NULL;
}

const struct policy_rule *policy_path_denial(const struct policy_table *table,
                                             struct policy_name subject, const char *path,
                                             bool is_argument, bool writes)
{
    struct policy_name_search subjects =
        policy_search_name(table, POLICY_SUBJECTS, POLICY_PATH, subject);
    for (const struct policy_pattern *match; (match = policy_next_name_match(&subjects));) {
        struct policy_name_search paths =
            policy_search_name(table, POLICY_PATH_NAMES, policy_rules(table)[match->owner].subject,
                               (struct policy_name){path, is_argument ? POLICY_ARGUMENTS : NULL});
        for (const struct policy_pattern *allowed; (allowed = policy_next_name_match(&paths));)
            if (!writes || (policy_rules(table)[allowed->owner].permissions & POLICY_WRITE))
                return NULL;
    }
    return policy_path_limit(table, subject);
}
