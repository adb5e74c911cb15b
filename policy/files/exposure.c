#include "policy/files/exposure.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "policy/files/json_format.h"
#include "policy/files/memory.h"
#include "policy/glob.h"
#include "policy/overview.h"
#include "policy/query.h"
#include "policy/shares.h"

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

#define OPENING 1

/* What lets a confined compartment act with more than its own rights. */
static const struct {
    enum policy_list list;
    const char *names[8], *consequence;
} wide_grants[] = {
    {POLICY_SYSCALL_NAMES,
     {"execve", "execveat"},
     "a program that it starts can do whatever the user can"},
    [OPENING] = {POLICY_SYSCALL_NAMES,
                 {"open", "openat", "openat2", "creat"},
                 "it can open any file that the user can, unless \"paths\" lists them"},
    {POLICY_TARGET_SYMBOLS,
     {"longjmp", "_longjmp", "siglongjmp", "__longjmp_chk", "setcontext", "swapcontext"},
     "if its control flow is hijacked, it can resume a caller at an address of its choice"},
};

struct walk {
    const struct policy_table *table;
    void (*found)(const struct policy_rule *, char *, void *);
    void *argument;
};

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
        walk->found(rule,
                    policy_format("%s may %s the %s of %s: %s; to narrow that, %s",
                                  subject_of(walk, rule), writes ? "write" : "read",
                                  policy_region_names[i], owner, open,
                                  count ? "allocate with cloison_shared_alloc" : regions[i].advice),
                    walk->argument);
        free(open);
    }
}

static const char *first_granted(const struct walk *walk, size_t kind,
                                 const struct policy_pattern *first,
                                 const struct policy_pattern *end)
{
    for (; first < end; first++)
        for (const char *const *name = wide_grants[kind].names; *name; name++)
            if (first->list == wide_grants[kind].list &&
                policy_glob_match(glob_of(walk, first), *name))
                return *name;
    return NULL;
}

static void describe_calls(const struct walk *walk, const struct policy_rule *rule,
                           const struct policy_pattern *first, const struct policy_pattern *end)
{
    const char *subject = subject_of(walk, rule);
    if (!policy_declares(walk->table, (struct policy_name){subject, NULL}, POLICY_CONFINED))
        return;
    for (size_t i = 0; i < COUNT_OF(wide_grants); i++) {
        const char *name = first_granted(walk, i, first, end);
        bool is_limited =
            name && i == OPENING &&
            policy_limit(walk->table, POLICY_PATH, (struct policy_name){subject, NULL});
        if (name && !is_limited)
            walk->found(rule,
                        policy_format("%s may call %s: %s; remove the grant if it can do without",
                                      subject, name, wide_grants[i].consequence),
                        walk->argument);
    }
}

void policy_each_exposure(const struct policy_table *table,
                          void (*found)(const struct policy_rule *rule, char *text, void *argument),
                          void *argument)
{
    struct walk walk = {table, found, argument};
    for (uint32_t i = 0; i < table->compartments.count; i++) {
        const struct policy_compartment *declared = &policy_compartments(table)[i];
        if (policy_has(declared, POLICY_DEPUTY))
            found(&(struct policy_rule){.place = declared->properties[POLICY_DEPUTY]},
                  policy_format("%s is a deputy: it acts with its own rights on whatever pointers "
                                "a confined compartment hands it; to narrow that, confine it too",
                                policy_string(table, declared->name)),
                  argument);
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
