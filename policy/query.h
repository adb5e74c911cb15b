/* Questions put to one table. Freestanding. Every function takes NULL as the empty table. */
#ifndef POLICY_QUERY_H
#define POLICY_QUERY_H

#include "base/text.h"
#include "policy/table.h"

/*
 * The names by which rules know a compartment.
 *
 *                                       full              local
 *   a whole library, or a group         "libz.so.1"       NULL
 *   placed inside an object             "libimg.so:codec" "codec"
 *   the rest of a split object          "libimg.so"       ""
 *   at link time                        NULL              "codec" or ""
 *   at link time, an import's owner     NULL              NULL (only "*" matches)
 */
struct policy_name {
    const char *full;
    const char *local;
};

/* A walk over the patterns that match either name. One that matches both is found twice. */
struct policy_name_search {
    struct policy_search search;
    const char *local;
    bool only_star;
};

struct policy_name_search policy_search_name(const struct policy_table *table,
                                             enum policy_list list, uint32_t scope,
                                             struct policy_name name);
const struct policy_pattern *policy_next_name_match(struct policy_name_search *walk);

/* What rules can ask about an ELF object. Any string may be NULL. */
struct policy_object {
    const char *soname;
    const char *path;      /* As it was found; its last component is the file name. */
    const char *real_path; /* With symbolic links resolved. */
    const char *const *needed;
    size_t needed_count;
    bool imports_stack_end; /* It imports __libc_stack_end. */
    bool is_program;
    bool is_ordinary; /* It is known that no built-in rule or class covers what it defines. */
};

/* The strings that `libraries` patterns are tried on. Some may be NULL. */
#define POLICY_OBJECT_SPELLINGS 5
const char *policy_object_spelling(const struct policy_object *object, size_t which);

/* The thing referred to. */
struct policy_target {
    const char *const *names; /* Its aliases: a rule on any of them applies. None if nameless. */
    size_t name_count;
    struct policy_name compartment;
    const struct policy_object *object; /* The definer; NULL if unknown. */
    const char *class_name; /* Given to policy_decide only if no built-in rule applies. */
    bool is_function;
    bool is_ifunc;
    const char *address; /* A function's OBJECT+0xADDRESS, or NULL. */
};

/* Patterns of two compartments that match the same thing are an error for the caller to report. */
struct policy_claim {
    const struct policy_pattern *pattern; /* NULL if unclaimed. `owner` is the compartment. */
    const struct policy_pattern *rival;   /* NULL unless claimed twice. */
};

/* Who claims an object: `list` is POLICY_LIBRARIES or POLICY_DEPENDENTS. */
struct policy_claim policy_claim_object(const struct policy_table *table, enum policy_list list,
                                        const struct policy_object *object);

/* Who claims "OBJECT:NAME". Only `libraries` patterns with a colon in them can. */
struct policy_claim policy_claim_part(const struct policy_table *table, const char *full_name);

/* A rule of that kind whose subject matches, or NULL if the compartment is not limited that way. */
const struct policy_rule *policy_limit(const struct policy_table *table, enum policy_rule_kind kind,
                                       struct policy_name subject);

/* The union of the permissions that ACLs grant. An unrestricted subject has none. */
unsigned policy_granted(const struct policy_table *table, struct policy_name subject,
                        const struct policy_target *target);

/*
 * The ACL that restricts `subject` if its grants do not cover the reference, else NULL. A function
 * needs x; anything else needs one of r, w and x. The caller exempts references that stay inside
 * one compartment.
 */
const struct policy_rule *policy_acl_denial(const struct policy_table *table,
                                            struct policy_name subject,
                                            const struct policy_target *target);

/* The export list that keeps `caller` from a function, else NULL. */
const struct policy_rule *policy_export_denial(const struct policy_table *table,
                                               struct policy_name caller,
                                               const struct policy_target *target);

/* Whether an ACL grants x on the function, or an export list for it names the caller. */
bool policy_grants_explicitly(const struct policy_table *table, struct policy_name subject,
                              const struct policy_target *target);

/* The rule that runs a function in `caller`'s compartment, else NULL. */
const struct policy_rule *policy_trust(const struct policy_table *table, struct policy_name caller,
                                       const struct policy_target *target);

/* As a caller, stands for all of them: only the subject "*" matches it. */
#define POLICY_EVERY_CALLER ((struct policy_name){NULL, NULL})

/* Such as "@memory", for a function or variable of the C and C++ runtimes; else NULL. */
const char *policy_class_of(const struct policy_table *builtin, const struct policy_target *target);

/* Whether a rule that is limited to some objects, or to ifuncs, holds for the target. */
bool policy_fits_definer(const struct policy_table *table, const struct policy_rule *rule,
                         const struct policy_target *target);

/* The rule that grants the target to everyone, else NULL. */
const struct policy_rule *policy_implied(const struct policy_table *table,
                                         const struct policy_target *target);

/* The subject's limit if no rule allows the call, else NULL. A direct one needs "direct". */
const struct policy_rule *policy_syscall_denial(const struct policy_table *table,
                                                struct policy_name subject, const char *name,
                                                bool is_direct);

/* Likewise for a path. `is_argument`: the command line names the file. */
const struct policy_rule *policy_path_denial(const struct policy_table *table,
                                             struct policy_name subject, const char *path,
                                             bool is_argument, bool writes);

#endif
