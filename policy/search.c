/*
 * Every pattern is indexed under its list, its scope and its literal prefix. A search probes each
 * prefix of the name, so its cost follows the name's length and not the table's size.
 */
#include "base/text.h"
#include "policy/glob.h"
#include "policy/hash.h"
#include "policy/table.h"

#include <string.h>

static bool names_compartments(uint32_t list)
{
    return list == POLICY_SUBJECTS || list == POLICY_TARGET_COMPARTMENTS ||
           list == POLICY_CALLERS || list == POLICY_SHARE_OWNERS;
}

bool policy_pattern_matches(const struct policy_table *table, const struct policy_pattern *pattern,
                            const char *name)
{
    const char *glob = policy_string(table, pattern->glob);
    /* No wildcard matches a class, the second name of a library, or $ARGUMENTS. */
    if ((*name == '@' && pattern->list == POLICY_TARGET_SYMBOLS) ||
        (*name == '$' && pattern->list == POLICY_PATH_NAMES) ||
        (*name == '[' && strcmp(name, POLICY_UNLISTED) == 0))
        return strcmp(glob, name) == 0;
    if (glob[0] == '[' && names_compartments(pattern->list)) {
        if (strcmp(glob, name) == 0)
            return true;
        /* Nobody who writes this means a compartment called l, i, b or c. */
        if (strcmp(glob, POLICY_LIBC) == 0 || strcmp(glob, POLICY_UNLISTED) == 0)
            return false;
    }
    /* A glob for names must not grant functions by the name of their object. */
    return policy_glob_match(glob, name) && (pattern->list != POLICY_TARGET_SYMBOLS ||
                                             !*text_find(name, "+0x") || *text_find(glob, "+0x"));
}

static void enter_bucket(struct policy_search *search)
{
    const struct policy_table *table = search->table;
    const uint32_t *buckets = policy_span_start(table, table->buckets);
    search->next = buckets[policy_hash_bucket(search->hash, table->buckets.count)];
}

struct policy_search policy_search(const struct policy_table *table, enum policy_list list,
                                   uint32_t scope, const char *name)
{
    struct policy_search search = {.table = table,
                                   .name = table ? name : NULL,
                                   .list = list,
                                   .scope = scope,
                                   .hash = policy_hash_start(list, scope)};
    if (search.name)
        enter_bucket(&search);
    return search;
}

/* Most prefixes have an empty bucket, so this goes on to the next that has not. */
static void lengthen_prefix(struct policy_search *search)
{
    const struct policy_table *table = search->table;
    const uint32_t *buckets = policy_span_start(table, table->buckets);
    uint32_t length = search->prefix_length, hash = search->hash, next = POLICY_NONE;
    uint32_t longest = table->longest_prefix[search->list];
    while (next == POLICY_NONE && length < longest && search->name[length]) {
        hash = policy_hash_add(hash, (unsigned char)search->name[length++]);
        /* A pattern with no wildcard can match only the whole name. */
        if (length <= table->longest_before_wildcard[search->list] || !search->name[length])
            next = buckets[policy_hash_bucket(hash, table->buckets.count)];
    }
    search->prefix_length = length;
    search->hash = hash;
    search->next = next;
    if (next == POLICY_NONE)
        search->name = NULL;
}

const struct policy_pattern *policy_next_match(struct policy_search *search)
{
    while (search->name) {
        if (search->next == POLICY_NONE) {
            lengthen_prefix(search);
            continue;
        }
        const struct policy_pattern *pattern = &policy_patterns(search->table)[search->next];
        search->next = pattern->next;
        if (pattern->list == search->list && pattern->scope == search->scope &&
            pattern->prefix_length == search->prefix_length &&
            policy_pattern_matches(search->table, pattern, search->name))
            return pattern;
    }
    return NULL;
}
