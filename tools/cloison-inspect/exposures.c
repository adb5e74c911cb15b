/* Says in words what a policy's grants leave open. */
#include <stdlib.h>

#include "base/numbers.h"
#include "policy/builtin.h"
#include "policy/files/json_format.h"
#include "policy/files/memory.h"
#include "policy/glob.h"
#include "policy/overview.h"
#include "policy/shares.h"
#include "tools/cloison-inspect/model.h"

/* In the order of policy_region_names: what lies open to reading and to writing, and a remedy. */
static const struct {
    const char *open[2], *advice;
    enum policy_list narrowed_by;
    const char *part, *noun, *rest; /* What a narrowed share leaves open. */
} regions[POLICY_REGION_COUNT] = {
    {{"every local variable, and the addresses of code",
      "every local variable, function pointers and jump buffers included, though not saved return "
      "addresses or registers"},
     "list \"frames\"",
     POLICY_FRAMES,
     "the frames of",
     "function",
     "and those of the functions called from there"},
    {{"every global variable", "every global variable, function pointers included"},
     "list \"variables\"",
     POLICY_VARIABLES,
     "every global variable on the pages of",
     "variable",
     "function pointers included"},
    {{"every block and mapping", "every block and mapping"},
     "list \"sites\"",
     POLICY_SITES,
     "whatever is allocated at",
     "site",
     "which is much if one lies in a wrapper such as xmalloc, or fills a pool"},
};

enum wide_grant {
    GRANT_EXECUTING,
    GRANT_OPENING,
    GRANT_JUMPING,
    GRANT_JUMPING_FROM_CAGE,
    GRANT_COUNT
};

/* What lets a confined compartment act with more than its own rights. */
static const struct {
    enum policy_list list;
    const char *names[8], *consequence;
} wide_grants[GRANT_COUNT] = {
    [GRANT_EXECUTING] = {POLICY_SYSCALL_NAMES,
                         {"execve", "execveat"},
                         "a program that it starts can do whatever the user can"},
    [GRANT_OPENING] = {POLICY_SYSCALL_NAMES,
                       {"open", "openat", "openat2", "creat"},
                       "it can open any file that the user can, unless \"paths\" lists them"},
    [GRANT_JUMPING] =
        {POLICY_TARGET_SYMBOLS,
         {"longjmp", "_longjmp", "siglongjmp", "__longjmp_chk", "setcontext", "swapcontext"},
         "if its control flow is hijacked, it can resume a caller at an address of its choice"},
    [GRANT_JUMPING_FROM_CAGE] = {POLICY_TARGET_SYMBOLS,
                                 {"longjmp", "_longjmp", "siglongjmp", "__longjmp_chk"},
                                 "it can resume any caller whose jmp_buf it can read"},
};

struct walk {
    struct model *model;
    const struct policy_table *table;
};

static void add_exposure(const struct walk *walk, struct policy_place place, const char *text)
{
    list_add(&walk->model->exposures,
             {.kind = "exposure",
              .message =
                  policy_format("%s: %s", describe_place(walk->model, walk->table, place), text)});
}

static const char *glob_of(const struct walk *walk, const struct policy_pattern *pattern)
{
    return policy_string(walk->table, pattern->glob);
}

static const char *subject_of(const struct walk *walk, const struct policy_rule *rule)
{
    return glob_of(walk, &policy_patterns(walk->table)[rule->subject]);
}

/* A rule's patterns are together, from `first` up to `end`. */
static void describe_share(const struct walk *walk, const struct policy_rule *rule,
                           const struct policy_pattern *first, const struct policy_pattern *end)
{
    const char *owner = "";
    size_t counts[POLICY_LIST_COUNT] = {0};
    for (; first < end; first++) {
        owner = first->list == POLICY_SHARE_OWNERS ? glob_of(walk, first) : owner;
        counts[first->list]++;
    }
    bool writes = rule->permissions & POLICY_WRITE;
    for (size_t i = 0; i < COUNT_OF(regions); i++) {
        if (!(rule->flags & 1u << i))
            continue;
        size_t count = counts[regions[i].narrowed_by];
        char *open = count ? policy_format("%s %zu %s%s, %s", regions[i].part, count,
                                           regions[i].noun, count == 1 ? "" : "s", regions[i].rest)
                           : policy_format("%s", regions[i].open[writes]);
        add_exposure(
            walk, rule->place,
            policy_format("%s may %s the %s of %s: %s; to narrow that, %s", subject_of(walk, rule),
                          writes ? "write" : "read", policy_region_names[i], owner, open,
                          count ? "allocate with cloison_shared_alloc" : regions[i].advice));
        free(open);
    }
}

static const char *first_granted(const struct walk *walk, enum wide_grant grant,
                                 const struct policy_pattern *first,
                                 const struct policy_pattern *end)
{
    enum policy_list list = wide_grants[grant].list;
    for (; first < end; first++) {
        bool is_all = list == POLICY_TARGET_SYMBOLS && first->list == POLICY_TARGET_COMPARTMENTS &&
                      policy_pattern_matches(walk->table, first, POLICY_LIBC);
        for (const char *const *name = wide_grants[grant].names; *name; name++)
            if (is_all || (first->list == list && policy_glob_match(glob_of(walk, first), *name)))
                return *name;
    }
    return NULL;
}

/* A bit for each wide grant that would matter to a confined compartment, if the rule is for it. */
static unsigned grants_that_matter(const struct walk *walk, const struct policy_rule *rule,
                                   struct policy_name name, bool is_caged)
{
    const struct policy_pattern *subject = &policy_patterns(walk->table)[rule->subject];
    if (!policy_pattern_matches(walk->table, subject, name.full) &&
        !(name.local && policy_pattern_matches(walk->table, subject, name.local)))
        return 0;
    bool has_paths = policy_limit(walk->table, POLICY_PATH, name) ||
                     policy_limit(walk->model->policy, POLICY_PATH, name);
    return 1U << GRANT_EXECUTING | (has_paths ? 0 : 1U << GRANT_OPENING) |
           1U << (is_caged ? GRANT_JUMPING_FROM_CAGE : GRANT_JUMPING);
}

/* The same for all that the program starts with, and all that the table would confine later. */
static unsigned grants_that_matter_to_any(const struct walk *walk, const struct policy_rule *rule)
{
    const struct policy_table *table = walk->table;
    unsigned grants = 0;
    list_each (object, &walk->model->objects)
        list_each (part, &(*object)->parts)
            if (part->compartment->is_confined)
                grants |= grants_that_matter(walk, rule, part->name, part->compartment->is_caged);
    for (uint32_t i = 0; i < table->compartments.count; i++) {
        const struct policy_compartment *declared = &policy_compartments(table)[i];
        struct policy_name name = {policy_string(table, declared->name), NULL};
        if (policy_has(declared, POLICY_CONFINED))
            grants |= grants_that_matter(walk, rule, name, policy_has(declared, POLICY_CAGED));
    }
    if (table->unlisted.line)
        grants |=
            grants_that_matter(walk, rule, (struct policy_name){POLICY_UNLISTED, NULL}, false);
    return grants;
}

static void describe_calls(const struct walk *walk, const struct policy_rule *rule,
                           const struct policy_pattern *first, const struct policy_pattern *end)
{
    for (enum wide_grant grant = 0; grant < GRANT_COUNT; grant++) {
        const char *name = first_granted(walk, grant, first, end);
        if (name && (grants_that_matter_to_any(walk, rule) >> grant & 1))
            add_exposure(walk, rule->place,
                         policy_format("%s may call %s: %s; remove the grant if it can do without",
                                       subject_of(walk, rule), name,
                                       wide_grants[grant].consequence));
    }
}

void find_exposures(struct model *model, const struct policy_table *table)
{
    struct walk walk = {model, table};
    for (uint32_t i = 0; i < table->compartments.count; i++) {
        const struct policy_compartment *declared = &policy_compartments(table)[i];
        if (policy_has(declared, POLICY_DEPUTY))
            add_exposure(
                &walk, declared->properties[POLICY_DEPUTY],
                policy_format("%s is a deputy: it acts with its own rights on whatever pointers "
                              "a confined compartment hands it; to narrow that, confine it too",
                              policy_string(table, declared->name)));
    }
    const struct policy_pattern *first = policy_patterns(table);
    const struct policy_pattern *last = first + table->patterns.count;
    for (const struct policy_pattern *end; first < last; first = end) {
        end = first + 1;
        if (policy_list_is_of_compartment(first->list))
            continue;
        while (end < last && !policy_list_is_of_compartment(end->list) &&
               end->owner == first->owner)
            end++;
        const struct policy_rule *rule = &policy_rules(table)[first->owner];
        if (rule->kind == POLICY_SHARE)
            describe_share(&walk, rule, first, end);
        else if (rule->kind == POLICY_SYSCALL ||
                 (rule->kind == POLICY_ACL && (rule->permissions & POLICY_EXECUTE)))
            describe_calls(&walk, rule, first, end);
    }
}

/* A callback is no import, so only the policy's own exposures show those. */
void find_deputies(struct model *model)
{
    list_each (import, &model->imports) {
        const struct compartment *caller = import->from->compartment,
                                 *callee = import->to->compartment;
        bool is_own_part =
            import->to->object == import->from->object && caller->origin != ORIGIN_POLICY;
        bool keeps_rights =
            !callee->is_confined &&
            (callee->is_private || import->to->object->facts.is_program || is_own_part);
        if (caller->is_confined && keeps_rights && import->is_function &&
            import->decision.verdict == POLICY_ALLOWED)
            list_add(&model->exposures,
                     {.kind = "deputy",
                      .message = policy_format("%s may call %s, which runs with the rights of %s "
                                               "on whatever pointers it is handed",
                                               caller->name, symbol_label(import), callee->name)});
    }
}
