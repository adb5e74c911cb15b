#include "policy/query.h"

#include <string.h>

/* Keeps the two claimants in the order they were written, whatever order they are found in. */
static void add_claimant(struct policy_claim *claim, const struct policy_pattern *pattern)
{
    if (!claim->pattern) {
        claim->pattern = pattern;
    } else if (!claim->rival && pattern->owner != claim->pattern->owner) {
        bool earlier = pattern < claim->pattern;
        claim->rival = earlier ? claim->pattern : pattern;
        claim->pattern = earlier ? pattern : claim->pattern;
    }
}

static void add_claimants(struct policy_claim *claim, const struct policy_table *table,
                          enum policy_list list, const char *name)
{
    struct policy_search search = policy_search(table, list, 0, name);
    for (const struct policy_pattern *pattern; (pattern = policy_next_match(&search));)
        add_claimant(claim, pattern);
}

const char *policy_object_spelling(const struct policy_object *object, size_t which)
{
    const char *path = which <= 2 ? object->path : object->real_path;
    return !which ? object->soname : which % 2 && path ? text_file_name(path) : path;
}

struct policy_claim policy_claim_object(const struct policy_table *table, enum policy_list list,
                                        const struct policy_object *object)
{
    struct policy_claim claim = {0};
    if (list == POLICY_DEPENDENTS) {
        for (size_t i = 0; i < object->needed_count; i++)
            add_claimants(&claim, table, list, object->needed[i]);
    } else {
        for (size_t i = 0; i < POLICY_OBJECT_SPELLINGS; i++)
            add_claimants(&claim, table, list, policy_object_spelling(object, i));
    }
    return claim;
}

struct policy_claim policy_claim_part(const struct policy_table *table, const char *full_name)
{
    struct policy_claim claim = {0};
    struct policy_search search = policy_search(table, POLICY_LIBRARIES, 0, full_name);
    for (const struct policy_pattern *pattern; (pattern = policy_next_match(&search));)
        if (*text_find(policy_string(table, pattern->glob), ":"))
            add_claimant(&claim, pattern);
    return claim;
}

struct policy_name_search policy_search_name(const struct policy_table *table,
                                             enum policy_list list, uint32_t scope,
                                             struct policy_name name)
{
    bool nameless = !name.full && !name.local;
    return (struct policy_name_search){
        .search = policy_search(table, list, scope, nameless ? "" : name.full),
        .local = name.local,
        .only_star = nameless};
}

const struct policy_pattern *policy_next_name_match(struct policy_name_search *walk)
{
    struct policy_search *search = &walk->search;
    for (;;) {
        const struct policy_pattern *pattern = policy_next_match(search);
        if (pattern) {
            if (!walk->only_star || strcmp(policy_string(search->table, pattern->glob), "*") == 0)
                return pattern;
        } else if (walk->local) {
            *search = policy_search(search->table, search->list, search->scope, walk->local);
            walk->local = NULL;
        } else {
            return NULL;
        }
    }
}

static const struct policy_rule *rule_of(const struct policy_table *table,
                                         const struct policy_pattern *pattern)
{
    return pattern ? &policy_rules(table)[pattern->owner] : NULL;
}

static const struct policy_rule *first_rule(const struct policy_table *table, enum policy_list list,
                                            uint32_t scope, struct policy_name name)
{
    struct policy_name_search search = policy_search_name(table, list, scope, name);
    return rule_of(table, policy_next_name_match(&search));
}

static uint32_t index_of(const struct policy_table *table, const struct policy_rule *rule)
{
    return rule - policy_rules(table);
}

/* A walk over the rules of one kind whose subject and target both match. A rule may recur. */
struct rule_search {
    const struct policy_table *table;
    const struct policy_target *target;
    struct policy_name_search subjects, targets;
    uint32_t scope;
    size_t step; /* Which of the target's names comes next; after them, its address and its
                    compartment. */
};

static size_t symbol_steps(const struct policy_target *target)
{
    return (target->name_count ? target->name_count : 1) + (target->address != NULL);
}

static struct rule_search search_rules(const struct policy_table *table, enum policy_rule_kind kind,
                                       struct policy_name subject,
                                       const struct policy_target *target)
{
    return (struct rule_search){.table = table,
                                .target = target,
                                .subjects =
                                    policy_search_name(table, POLICY_SUBJECTS, kind, subject),
                                .step = symbol_steps(target) + 1};
}

static bool take_step(struct rule_search *search)
{
    const struct policy_target *target = search->target;
    if (search->step > symbol_steps(target)) {
        const struct policy_pattern *subject = policy_next_name_match(&search->subjects);
        if (!subject)
            return false;
        search->scope = rule_of(search->table, subject)->subject;
        search->step = 0;
    }
    enum policy_list list = POLICY_TARGET_COMPARTMENTS;
    struct policy_name name = target->compartment;
    if (target->address && search->step == symbol_steps(target) - 1) {
        list = POLICY_TARGET_SYMBOLS;
        name = (struct policy_name){target->address, NULL};
    } else if (search->step < symbol_steps(target)) {
        list = POLICY_TARGET_SYMBOLS;
        name = (struct policy_name){target->name_count ? target->names[search->step] : NULL,
                                    search->step ? NULL : target->class_name};
    }
    search->targets = policy_search_name(search->table, list, search->scope, name);
    search->step++;
    return true;
}

static const struct policy_rule *next_rule(struct rule_search *search)
{
    do {
        const struct policy_pattern *pattern = policy_next_name_match(&search->targets);
        if (pattern)
            return rule_of(search->table, pattern);
    } while (take_step(search));
    return NULL;
}

const struct policy_rule *policy_limit(const struct policy_table *table, enum policy_rule_kind kind,
                                       struct policy_name subject)
{
    return first_rule(table, POLICY_SUBJECTS, kind, subject);
}

unsigned policy_granted(const struct policy_table *table, struct policy_name subject,
                        const struct policy_target *target)
{
    unsigned permissions = 0;
    struct rule_search search = search_rules(table, POLICY_ACL, subject, target);
    for (const struct policy_rule *rule; (rule = next_rule(&search));)
        permissions |= rule->permissions;
    return permissions;
}

const struct policy_rule *policy_acl_denial(const struct policy_table *table,
                                            struct policy_name subject,
                                            const struct policy_target *target)
{
    const struct policy_rule *restriction = policy_limit(table, POLICY_ACL, subject);
    unsigned enough = target->is_function ? POLICY_EXECUTE : POLICY_ANY_ACCESS;
    return restriction && !(policy_granted(table, subject, target) & enough) ? restriction : NULL;
}

/* Of the export lists that name a function, the last decides alone. */
static const struct policy_rule *deciding_export(const struct policy_table *table,
                                                 struct policy_name callee,
                                                 const struct policy_target *target)
{
    const struct policy_rule *last = NULL;
    struct rule_search search = search_rules(table, POLICY_EXPORT, callee, target);
    for (const struct policy_rule *rule; (rule = next_rule(&search));)
        if (!last || rule > last)
            last = rule;
    return last;
}

static bool exports_to(const struct policy_table *table, const struct policy_rule *rule,
                       struct policy_name caller)
{
    return first_rule(table, POLICY_CALLERS, index_of(table, rule), caller) != NULL;
}

const struct policy_rule *policy_export_denial(const struct policy_table *table,
                                               struct policy_name caller,
                                               const struct policy_target *target)
{
    if (!target->is_function)
        return NULL;
    const struct policy_rule *rule = deciding_export(table, target->compartment, target);
    return rule && !exports_to(table, rule, caller) ? rule : NULL;
}

bool policy_grants_explicitly(const struct policy_table *table, struct policy_name subject,
                              const struct policy_target *target)
{
    if (policy_granted(table, subject, target) & POLICY_EXECUTE)
        return true;
    /* CheriBSD's policies list the loader's own functions under the C runtime's compartment. */
    struct policy_name callee = {target->compartment.full, POLICY_LIBC};
    const struct policy_rule *rule = deciding_export(table, callee, target);
    return rule && exports_to(table, rule, subject);
}

bool policy_fits_definer(const struct policy_table *table, const struct policy_rule *rule,
                         const struct policy_target *target)
{
    if ((rule->flags & POLICY_ONLY_IFUNCS) && !target->is_ifunc)
        return false;
    if (!(rule->flags & POLICY_HAS_DEFINERS))
        return true;
    for (size_t i = 0; target->object && i < POLICY_OBJECT_SPELLINGS; i++) {
        struct policy_search search = policy_search(table, POLICY_DEFINERS, index_of(table, rule),
                                                    policy_object_spelling(target->object, i));
        if (policy_next_match(&search))
            return true;
    }
    return false;
}

static const struct policy_rule *find_exemption(const struct policy_table *table,
                                                enum policy_rule_kind kind,
                                                struct policy_name caller,
                                                const struct policy_target *target)
{
    struct rule_search search = search_rules(table, kind, caller, target);
    for (const struct policy_rule *rule; (rule = next_rule(&search));)
        if (policy_fits_definer(table, rule, target))
            return rule;
    return NULL;
}

const struct policy_rule *policy_trust(const struct policy_table *table, struct policy_name caller,
                                       const struct policy_target *target)
{
    return target->is_function ? find_exemption(table, POLICY_TRUSTED, caller, target) : NULL;
}

const char *policy_class_of(const struct policy_table *builtin, const struct policy_target *target)
{
    const struct policy_rule *first = NULL;
    struct rule_search search =
        search_rules(builtin, POLICY_TRUSTED, (struct policy_name){POLICY_CLASSES, NULL}, target);
    for (const struct policy_rule *rule; (rule = next_rule(&search));)
        if (*policy_string(builtin, rule->comment) == '@' && (!first || rule < first) &&
            policy_fits_definer(builtin, rule, target))
            first = rule;
    return first ? policy_string(builtin, first->comment) : NULL;
}

const struct policy_rule *policy_implied(const struct policy_table *table,
                                         const struct policy_target *target)
{
    return find_exemption(table, POLICY_IMPLIED, POLICY_EVERY_CALLER, target);
}

/* NULL if a rule of the subject's lists the name, and has these permissions and flags. */
static const struct policy_rule *list_denial(const struct policy_table *table,
                                             enum policy_list list, struct policy_name subject,
                                             struct policy_name name, struct policy_rule needs)
{
    struct policy_name_search subjects =
        policy_search_name(table, POLICY_SUBJECTS, needs.kind, subject);
    for (const struct policy_rule *rule;
         (rule = rule_of(table, policy_next_name_match(&subjects)));) {
        struct policy_name_search names = policy_search_name(table, list, rule->subject, name);
        while ((rule = rule_of(table, policy_next_name_match(&names))))
            if (!(needs.permissions & ~rule->permissions) && !(needs.flags & ~rule->flags))
                return NULL;
    }
    return policy_limit(table, needs.kind, subject);
}

const struct policy_rule *policy_syscall_denial(const struct policy_table *table,
                                                struct policy_name subject, const char *name,
                                                bool is_direct)
{
    return list_denial(
        table, POLICY_SYSCALL_NAMES, subject, (struct policy_name){name, NULL},
        (struct policy_rule){POLICY_SYSCALL, .flags = is_direct ? POLICY_DIRECT : 0});
}

const struct policy_rule *policy_path_denial(const struct policy_table *table,
                                             struct policy_name subject, const char *path,
                                             bool is_argument, bool writes)
{
    return list_denial(table, POLICY_PATH_NAMES, subject,
                       (struct policy_name){path, is_argument ? POLICY_ARGUMENTS : NULL},
                       (struct policy_rule){POLICY_PATH, .permissions = writes ? POLICY_WRITE : 0});
}
