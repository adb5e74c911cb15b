/* The JSON format's keys, as tables that its reader and its writer share. Private to policy/. */
#ifndef POLICY_FILES_JSON_FORMAT_H
#define POLICY_FILES_JSON_FORMAT_H

#include "policy/table.h"

#define POLICY_JSON_VERSION 1

/* The comment on each says what the field's `detail` is. */
enum field_type {
    FIELD_COMMENT,
    FIELD_STRING,
    FIELD_VERSION,
    FIELD_COMPARTMENTS,
    FIELD_UNLISTED,
    FIELD_LEARNED, /* It marks the ACLs, and so is read after them. */
    FIELD_BUILDS,
    FIELD_ON_DENIAL,
    FIELD_RULES,    /* A policy_rule_kind. */
    FIELD_GLOB,     /* A policy_list. One glob, or {"name": glob}. */
    FIELD_GLOBS,    /* A policy_list. */
    FIELD_TARGET,   /* {"type": ..., "name": glob} */
    FIELD_PROPERTY, /* A policy_property. */
    FIELD_FLAG,     /* A policy_rule_flag. */
    FIELD_PERMISSIONS,
    FIELD_REGIONS,
};

enum field_need {
    FIELD_REQUIRED = 1,
    FIELD_NOT_EMPTY = 2,
    FIELD_UNTRIED = 4, /* Its patterns are marked so. */
};

/* A table of these ends with a NULL key, and is read in order: a subject comes first. */
struct field {
    const char *key;
    enum field_type type;
    unsigned detail;
    unsigned needs;
};

extern const struct field policy_top_fields[], policy_compartment_fields[];
extern const struct field policy_name_fields[], policy_target_fields[];
extern const struct field *const policy_rule_fields[POLICY_RULE_KIND_COUNT];

/* In the order of their bits. */
#define POLICY_PERMISSION_LETTERS "rwx"
#define POLICY_REGION_COUNT 3
extern const char *const policy_region_names[POLICY_REGION_COUNT];

/* The key of `fields` that `unknown` is most likely a slip for. */
const char *policy_nearest_key(const struct field *fields, const char *unknown);

#endif
