/*
 * A policy as one flat table: a single block of 32-bit words and strings that holds offsets and
 * no pointers, so it can be copied to a file, mapped anywhere and read in place.
 *
 * This header, glob.h, query.h and decide.h are freestanding. They allocate nothing, never
 * recurse, and call only strlen and strcmp.
 */
#ifndef POLICY_TABLE_H
#define POLICY_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define POLICY_MAGIC 0x4c4f5043u /* "CPOL" */
#define POLICY_TABLE_VERSION 6u
#define POLICY_NONE UINT32_MAX
#define POLICY_LIBC "[libc]"
/* The second name of each library that "unlisted" confines. */
#define POLICY_UNLISTED "[unlisted]"
/* In `paths`, the files that the command line names. */
#define POLICY_ARGUMENTS "$ARGUMENTS"
/* In the built-in table, the subject of rules that list a class. Their comment is its name. */
#define POLICY_CLASSES "/classes"

/* An offset among the table's strings; 0 is the empty string. */
typedef uint32_t policy_text;

struct policy_place {
    policy_text file;
    uint32_t line; /* From 1; 0 where the thing placed is absent. */
    uint32_t column;
};

enum policy_permission {
    POLICY_READ = 1,
    POLICY_WRITE = 2,
    POLICY_EXECUTE = 4,
    POLICY_ANY_ACCESS = 7,
};

enum policy_property {
    POLICY_CONFINED,
    POLICY_PRIVATE,
    POLICY_NATIVE_STACK,
    POLICY_CATCH_ALL, /* "default": true */
    POLICY_OPTIONAL,
    POLICY_DEPUTY,
    POLICY_BOUNDARY,
    POLICY_FAILS, /* "on_denial": "fail" */
    POLICY_CAGED,
    POLICY_PROPERTY_COUNT,
};

struct policy_compartment {
    policy_text name;
    policy_text comment;
    struct policy_place place;
    struct policy_place properties[POLICY_PROPERTY_COUNT]; /* Where each was set to true. */
    uint16_t has_matched, unused;                          /* As for a pattern. */
};

enum policy_rule_kind {
    POLICY_ACL,
    POLICY_TRUSTED,
    POLICY_IMPLIED, /* Its subject is always "*". */
    POLICY_EXPORT,  /* Its subject is the callee. */
    POLICY_SHARE,
    POLICY_SYSCALL,
    POLICY_PATH,
    POLICY_RULE_KIND_COUNT,
};

enum policy_rule_flag {
    POLICY_REGION_STACK = 1,
    POLICY_REGION_DATA = 2,
    POLICY_REGION_HEAP = 4,
    POLICY_DIRECT = 8,
    POLICY_ONLY_IFUNCS = 16,
    POLICY_HAS_DEFINERS = 32,
    POLICY_HAS_SITES = 64,
    POLICY_FOR_UNLISTED = 128, /* Not written in the policy: "unlisted" stands for it. */
    POLICY_LEARNED = 256,      /* An ACL of a policy that says "learned". */
    POLICY_HAS_FRAMES = 1024,
    POLICY_HAS_VARIABLES = 2048,
    POLICY_MAY_MISS = 4096, /* "optional": true */
    POLICY_MUST_MATCH =
        8192, /* It first limits a subject that has yet to match, and is not optional. */
};

struct policy_rule {
    uint32_t kind;
    uint32_t subject; /* The first pattern that spells this subject in a rule of this kind. */
    uint32_t permissions;
    uint32_t flags;
    policy_text comment;
    struct policy_place place;
};

/* The list that a pattern was written in. A search looks at one list and one scope. */
enum policy_list {
    /* Owned by a compartment. The scope is 0. */
    POLICY_FILES,
    POLICY_SYMBOLS,
    POLICY_LIBRARIES,
    POLICY_DEPENDENTS,
    /* Owned by a rule, as are all below. The scope is the rule's kind. */
    POLICY_SUBJECTS,
    /* The scope is the rule's `subject`, so rules with one subject are searched together. */
    POLICY_TARGET_SYMBOLS,
    POLICY_TARGET_COMPARTMENTS,
    POLICY_SYSCALL_NAMES,
    POLICY_PATH_NAMES,
    /* The scope is the rule's index. */
    POLICY_DEFINERS,
    POLICY_CALLERS,
    POLICY_SHARE_OWNERS,
    POLICY_SITES,
    /* The scope is 0, so that one pass over an object's symbols serves every rule. */
    POLICY_FRAMES,
    POLICY_VARIABLES,
    POLICY_LIST_COUNT,
};

struct policy_pattern {
    policy_text glob;
    uint32_t list;
    uint32_t scope;
    uint32_t owner;         /* Index of a compartment or of a rule, as `list` says. */
    uint32_t prefix_length; /* Literal bytes before the first wildcard: the index's key. */
    uint32_t next;          /* A later pattern in the same bucket, or POLICY_NONE. */
    uint16_t has_matched;   /* In this run. policy_find_slip sets it. */
    uint8_t is_derived;     /* Not written in the policy: a class or a number stands for it. */
    uint8_t is_untried;     /* One of the libraries, but written under "untried". */
    struct policy_place place;
};

struct policy_build {
    policy_text object, id;
    struct policy_place place;
};

struct policy_span {
    uint32_t offset; /* From the start of the table. */
    uint32_t count;
};

struct policy_table {
    uint32_t magic;
    uint32_t version;
    uint32_t size; /* Of the whole block, in bytes. */
    struct policy_span compartments, rules, patterns, builds, buckets, strings;
    struct policy_place unlisted; /* Where "unlisted" was set. */
    uint32_t longest_prefix[POLICY_LIST_COUNT];
    uint32_t longest_before_wildcard[POLICY_LIST_COUNT];
};

static inline const void *policy_span_start(const struct policy_table *table,
                                            struct policy_span span)
{
    return (const char *)table + span.offset;
}

static inline const char *policy_string(const struct policy_table *table, policy_text text)
{
    return (const char *)policy_span_start(table, table->strings) + text;
}

/* These arrays are in the order written, and have table->NAME.count elements. */
static inline const struct policy_compartment *policy_compartments(const struct policy_table *table)
{
    return policy_span_start(table, table->compartments);
}

static inline const struct policy_rule *policy_rules(const struct policy_table *table)
{
    return policy_span_start(table, table->rules);
}

static inline const struct policy_pattern *policy_patterns(const struct policy_table *table)
{
    return policy_span_start(table, table->patterns);
}

static inline const struct policy_build *policy_builds(const struct policy_table *table)
{
    return policy_span_start(table, table->builds);
}

static inline bool policy_has(const struct policy_compartment *compartment,
                              enum policy_property property)
{
    return compartment->properties[property].line != 0;
}

/* Whether one pattern matches. A bracketed compartment name also matches its own spelling. */
bool policy_pattern_matches(const struct policy_table *table, const struct policy_pattern *pattern,
                            const char *name);

/* A walk over the patterns that match a name. Only those whose literal prefix fits are tried. */
struct policy_search {
    const struct policy_table *table;
    const char *name;
    uint32_t list, scope, prefix_length, hash, next;
};

/* A NULL table or name has no matches. Of equal subjects, only the first is found. */
struct policy_search policy_search(const struct policy_table *table, enum policy_list list,
                                   uint32_t scope, const char *name);
const struct policy_pattern *policy_next_match(struct policy_search *search);

#endif
