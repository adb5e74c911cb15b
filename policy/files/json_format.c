#include "policy/files/json_format.h"

#include "base/numbers.h"

#include <ctype.h>
#include <string.h>

// clang-format off
#define SUBJECT(key) {key, FIELD_GLOB, POLICY_SUBJECTS, FIELD_REQUIRED}
#define SYMBOLS {"symbols", FIELD_GLOBS, POLICY_TARGET_SYMBOLS, FIELD_REQUIRED}
#define DEFINERS {"libraries", FIELD_GLOBS, POLICY_DEFINERS, FIELD_NOT_EMPTY}
#define OPTIONAL {"optional", FIELD_FLAG, POLICY_MAY_MISS, 0}
#define COMMENT_AND_END {"comment", FIELD_COMMENT, 0, 0}, {0}
// clang-format on

const struct field policy_top_fields[] = {
    {"version", FIELD_VERSION, 0, 0},
    {"$schema", FIELD_STRING, 0, 0},
    {"compartments", FIELD_COMPARTMENTS, 0, 0},
    {"unlisted", FIELD_UNLISTED, 0, 0},
    {"acls", FIELD_RULES, POLICY_ACL, 0},
    {"trusted", FIELD_RULES, POLICY_TRUSTED, 0},
    {"implied", FIELD_RULES, POLICY_IMPLIED, 0},
    {"exports", FIELD_RULES, POLICY_EXPORT, 0},
    {"shares", FIELD_RULES, POLICY_SHARE, 0},
    {"syscalls", FIELD_RULES, POLICY_SYSCALL, 0},
    {"paths", FIELD_RULES, POLICY_PATH, 0},
    {"builds", FIELD_BUILDS, 0, 0},
    {"learned", FIELD_LEARNED, 0, 0},
    COMMENT_AND_END,
};

const struct field policy_compartment_fields[] = {
    {"files", FIELD_GLOBS, POLICY_FILES, 0},
    {"symbols", FIELD_GLOBS, POLICY_SYMBOLS, 0},
    {"libraries", FIELD_GLOBS, POLICY_LIBRARIES, 0},
    {"untried", FIELD_GLOBS, POLICY_LIBRARIES, FIELD_UNTRIED},
    {"dependents", FIELD_GLOBS, POLICY_DEPENDENTS, 0},
    {"default", FIELD_PROPERTY, POLICY_CATCH_ALL, 0},
    {"native_stack", FIELD_PROPERTY, POLICY_NATIVE_STACK, 0},
    {"confined", FIELD_PROPERTY, POLICY_CONFINED, 0},
    {"caged", FIELD_PROPERTY, POLICY_CAGED, 0},
    {"private", FIELD_PROPERTY, POLICY_PRIVATE, 0},
    {"optional", FIELD_PROPERTY, POLICY_OPTIONAL, 0},
    {"deputy", FIELD_PROPERTY, POLICY_DEPUTY, 0},
    {"on_denial", FIELD_ON_DENIAL, 0, 0},
    {"boundary", FIELD_PROPERTY, POLICY_BOUNDARY, 0},
    COMMENT_AND_END,
};

const struct field policy_name_fields[] = {
    {"name", FIELD_STRING, 0, FIELD_REQUIRED},
    COMMENT_AND_END,
};

const struct field policy_target_fields[] = {
    {"type", FIELD_STRING, 0, FIELD_REQUIRED},
    {"name", FIELD_STRING, 0, FIELD_REQUIRED},
    COMMENT_AND_END,
};

static const struct field acl_fields[] = {
    SUBJECT("subject"),
    {"permissions", FIELD_PERMISSIONS, 0, FIELD_REQUIRED},
    {"symbols", FIELD_GLOBS, POLICY_TARGET_SYMBOLS, 0},
    {"compartments", FIELD_GLOBS, POLICY_TARGET_COMPARTMENTS, 0},
    {"object", FIELD_TARGET, 0, 0},
    OPTIONAL,
    COMMENT_AND_END,
};

static const struct field trusted_fields[] = {
    SUBJECT("subject"), SYMBOLS, DEFINERS, {"ifunc", FIELD_FLAG, POLICY_ONLY_IFUNCS, 0},
    COMMENT_AND_END,
};

static const struct field implied_fields[] = {SYMBOLS, DEFINERS, COMMENT_AND_END};

static const struct field export_fields[] = {
    SUBJECT("owner"),
    SYMBOLS,
    {"to", FIELD_GLOBS, POLICY_CALLERS, FIELD_REQUIRED},
    COMMENT_AND_END,
};

static const struct field share_fields[] = {
    SUBJECT("subject"),
    {"permissions", FIELD_PERMISSIONS, 0, FIELD_REQUIRED},
    {"owner", FIELD_GLOB, POLICY_SHARE_OWNERS, FIELD_REQUIRED},
    {"regions", FIELD_REGIONS, 0, FIELD_REQUIRED | FIELD_NOT_EMPTY},
    {"sites", FIELD_GLOBS, POLICY_SITES, FIELD_NOT_EMPTY},
    {"frames", FIELD_GLOBS, POLICY_FRAMES, FIELD_NOT_EMPTY},
    {"variables", FIELD_GLOBS, POLICY_VARIABLES, FIELD_NOT_EMPTY},
    COMMENT_AND_END,
};

static const struct field syscall_fields[] = {
    SUBJECT("subject"),
    {"allow", FIELD_GLOBS, POLICY_SYSCALL_NAMES, FIELD_REQUIRED},
    {"direct", FIELD_FLAG, POLICY_DIRECT, 0},
    OPTIONAL,
    COMMENT_AND_END,
};

static const struct field path_fields[] = {
    SUBJECT("subject"),
    {"permissions", FIELD_PERMISSIONS, 0, FIELD_REQUIRED},
    {"allow", FIELD_GLOBS, POLICY_PATH_NAMES, FIELD_REQUIRED},
    OPTIONAL,
    COMMENT_AND_END,
};

const struct field *const policy_rule_fields[POLICY_RULE_KIND_COUNT] = {
    [POLICY_ACL] = acl_fields,         [POLICY_TRUSTED] = trusted_fields,
    [POLICY_IMPLIED] = implied_fields, [POLICY_EXPORT] = export_fields,
    [POLICY_SHARE] = share_fields,     [POLICY_SYSCALL] = syscall_fields,
    [POLICY_PATH] = path_fields,
};

const char *const policy_region_names[POLICY_REGION_COUNT] = {"stack", "data", "heap"};

/* Longer than every key; only this much of an unknown one is compared. */
#define LONGEST_KEY 32

static size_t edit_distance(const char *key, const char *unknown)
{
    size_t length = strnlen(unknown, LONGEST_KEY), row[LONGEST_KEY + 1];
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *key; key++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t replaced = diagonal + (*key != tolower((unsigned char)unknown[i - 1]));
            diagonal = row[i];
            row[i] = least(replaced, least(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

const char *policy_nearest_key(const struct field *fields, const char *unknown)
{
    const char *nearest = fields->key;
    /* Distance is weighed by length, or short keys would always seem near. */
    size_t length = strnlen(unknown, LONGEST_KEY);
    for (; fields->key; fields++)
        if (edit_distance(fields->key, unknown) * (length + strlen(nearest)) <
            edit_distance(nearest, unknown) * (length + strlen(fields->key)))
            nearest = fields->key;
    return nearest;
}
