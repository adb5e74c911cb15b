/* Checks a JSON policy against the tables of json_format.c. Causes keep CHERI lld's wording. */
#include "policy/advice.h"
#include "policy/files/classes.h"
#include "policy/files/json_format.h"
#include "policy/files/reading.h"
#include "policy/glob.h"
#include "policy/shares.h"

#include <cjson/cJSON.h>
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* A value, with the way to it from the root. */
struct node {
    struct reading *reading;
    const cJSON *json; /* NULL if absent. */
    const struct node *parent;
    const char *key; /* NULL in an array. */
    size_t index;
};

static struct node member(const struct node *object, const char *key)
{
    return (struct node){object->reading, cJSON_GetObjectItemCaseSensitive(object->json, key),
                         object, key, 0};
}

static struct node child(const struct node *parent, const cJSON *json, size_t index)
{
    return (struct node){parent->reading, json, parent, json ? json->string : NULL, index};
}

static struct node first_child(const struct node *parent)
{
    return child(parent, parent->json->child, 0);
}

static struct node next_child(struct node previous)
{
    return child(previous.parent, previous.json->next, previous.index + 1);
}

static const struct policy_place *places_from(const struct node *node)
{
    /* What is missing is placed at the object that lacks it. */
    const cJSON *json = node->json || !node->parent ? node->json : node->parent->json;
    return node->reading->places.items + (json ? json->valueint : 0);
}

static struct policy_place place_of(const struct node *node)
{
    return places_from(node)[0];
}

static struct policy_place place_of_key(const struct node *node)
{
    return places_from(node)[-1];
}

static char *path_of(const struct node *node)
{
    if (!node->parent)
        return policy_format("(root)");
    char *above = path_of(node->parent);
    char *path = node->key ? policy_format("%s.%.200s", above, node->key)
                           : policy_format("%s[%zu]", above, node->index);
    free(above);
    return path;
}

/* `advice` is malloc'd or NULL. */
static _Noreturn void fail_at(const struct node *node, struct policy_place place,
                              const char *reason, char *advice)
{
    char *path = path_of(node);
    char *cause = policy_format("%s at %s%s%s", reason, path, advice ? ": " : "", advice ?: "");
    free(path);
    free(advice);
    reading_fail(node->reading, place, cause);
}

static _Noreturn void fail(const struct node *node, const char *reason, const char *advice)
{
    fail_at(node, place_of(node), reason, advice ? policy_format("%s", advice) : NULL);
}

static const char *string_of(const struct node *node)
{
    if (!cJSON_IsString(node->json))
        fail(node, "expected string", NULL);
    return node->json->valuestring;
}

static bool boolean_of(const struct node *node)
{
    if (!cJSON_IsBool(node->json))
        fail(node, "expected boolean", NULL);
    return cJSON_IsTrue(node->json);
}

static void expect_array(const struct node *node, unsigned needs)
{
    if (!cJSON_IsArray(node->json))
        fail(node, "expected array", NULL);
    if ((needs & FIELD_NOT_EMPTY) && !node->json->child)
        fail(node, "invalid value", "this list cannot be empty");
}

static void expect_object(const struct node *node)
{
    if (!cJSON_IsObject(node->json))
        fail(node, "expected object", NULL);
}

static _Noreturn void fail_repeated(const struct node *node)
{
    fail_at(node, place_of_key(node), "repeated key", NULL);
}

static void check_keys(const struct node *object, const struct field *fields)
{
    expect_object(object);
    unsigned seen = 0;
    for (struct node each = first_child(object); each.json; each = next_child(each)) {
        const struct field *field = fields;
        while (field->key && strcmp(field->key, each.json->string) != 0)
            field++;
        if (!field->key)
            fail_at(&each, place_of_key(&each), "unknown key",
                    policy_format("did you mean \"%s\"?", policy_nearest_key(fields, each.key)));
        unsigned bit = 1u << (field - fields);
        if (seen & bit)
            fail_repeated(&each);
        seen |= bit;
    }
}

/* The compartment or rule that an object describes. */
struct entry {
    enum {
        NO_ENTRY,
        COMPARTMENT,
        RULE
    } kind;
    uint32_t index;
};

static void read_object(const struct node *object, const struct field *fields, struct entry entry);

static struct policy_builder *builder_of(const struct node *node)
{
    return &node->reading->builder;
}

#define ADDRESS_FORM "+([!*?])+0x+([0-9a-f])"

static void add_glob(const struct node *node, enum policy_list list, struct entry entry)
{
    const char *glob = string_of(node);
    const char *mistake = reading_glob_mistake(glob) ?: reading_unseen_mistake(glob);
    if (mistake)
        fail(node, "invalid glob", mistake);
    if (*glob == '@' && (list == POLICY_TARGET_SYMBOLS || list == POLICY_SYSCALL_NAMES) &&
        !classes_include(glob))
        fail(node, "invalid name", "there is no such class; `cloison check --classes` lists them");
    if (list == POLICY_PATH_NAMES && *glob != '/' && *glob != '*' &&
        strcmp(glob, POLICY_ARGUMENTS) != 0)
        fail(node, "invalid glob", "a path is absolute, or " POLICY_ARGUMENTS);
    if ((list == POLICY_FRAMES || list == POLICY_VARIABLES) && strstr(glob, "+0x") &&
        fnmatch(list == POLICY_FRAMES ? ADDRESS_FORM : ADDRESS_FORM "?(:[1-9]*([0-9]))", glob,
                FNM_EXTMATCH) != 0)
        fail(node, "invalid name",
             "write OBJECT+0xADDRESS, or for a variable OBJECT+0xADDRESS:SIZE, with no wildcard, "
             "the address in lower case and the size in decimal");
    if (entry.kind == RULE) {
        classes_extend_rule(builder_of(node), entry.index, list, glob, place_of(node));
        return;
    }
    uint32_t earlier = builder_claim(builder_of(node), entry.index, list, glob, place_of(node));
    if (earlier != POLICY_NONE)
        fail_at(node, place_of(node), "claimed twice",
                reading_describe_repeat(node->reading, earlier, entry.index));
}

static void read_named_glob(const struct node *node, enum policy_list list, struct entry entry)
{
    if (cJSON_IsString(node->json)) {
        add_glob(node, list, entry);
        return;
    }
    if (!cJSON_IsObject(node->json))
        fail(node, "expected object or string", NULL);
    read_object(node, policy_name_fields, (struct entry){0});
    struct node name = member(node, "name");
    add_glob(&name, list, entry);
}

static void read_target(const struct node *node, struct entry entry)
{
    if (member(node->parent, "symbols").json || member(node->parent, "compartments").json)
        fail(node->parent, "cannot specify both \"object\" and \"symbols\" or \"compartments\"",
             NULL);
    read_object(node, policy_target_fields, (struct entry){0});
    struct node type = member(node, "type"), name = member(node, "name");
    bool is_symbol = strcmp(string_of(&type), "symbol") == 0;
    if (!is_symbol && strcmp(string_of(&type), "compartment") != 0)
        fail(&type, "invalid value", "use \"symbol\" or \"compartment\"");
    add_glob(&name, is_symbol ? POLICY_TARGET_SYMBOLS : POLICY_TARGET_COMPARTMENTS, entry);
}

static void read_permissions(const struct node *node, struct policy_rule *rule)
{
    static const char letters[] = POLICY_PERMISSION_LETTERS;
    for (const char *at = string_of(node); *at; at++) {
        const char *letter = strchr(letters, *at);
        if (!letter)
            fail(node, "invalid permissions", "the letters are r, w and x");
        rule->permissions |= 1u << (letter - letters);
    }
    if (rule->kind != POLICY_ACL && (rule->permissions & ~POLICY_WRITE) != POLICY_READ)
        fail(node, "invalid permissions",
             rule->kind == POLICY_SHARE ? "a share is \"r\" or \"rw\""
                                        : "paths are \"r\" or \"rw\"");
}

static unsigned region_of(const struct node *node)
{
    for (int i = 0; i < POLICY_REGION_COUNT; i++)
        if (strcmp(string_of(node), policy_region_names[i]) == 0)
            return 1u << i;
    fail(node, "invalid value", "the regions are \"stack\", \"data\" and \"heap\"");
}

static void read_property(const struct node *node, enum policy_property property, uint32_t index)
{
    struct policy_builder *builder = builder_of(node);
    if (!boolean_of(node) || policy_has(builder_compartment(builder, index), property))
        return;
    for (uint32_t i = 0; property == POLICY_CATCH_ALL && i < builder->compartments.count; i++) {
        const struct policy_compartment *other = builder_compartment(builder, i);
        if (policy_has(other, property))
            fail_at(node, place_of_key(node), "claimed twice",
                    policy_format("compartment %s is the default already",
                                  builder_string(builder, other->name)));
    }
    builder_compartment(builder, index)->properties[property] = place_of_key(node);
    if (property == POLICY_CAGED &&
        !policy_has(builder_compartment(builder, index), POLICY_CONFINED))
        builder_compartment(builder, index)->properties[POLICY_CONFINED] = place_of_key(node);
}

/* JSON has no multi-line strings, so a long comment may be a list of lines. */
static const char *comment_of(const struct node *node)
{
    if (!cJSON_IsArray(node->json))
        return string_of(node);
    byte_list *joined = &node->reading->scratch;
    joined->count = 0;
    for (struct node line = first_child(node); line.json; line = next_child(line)) {
        const char *text = string_of(&line);
        if (joined->count)
            list_add(joined, ' ');
        bytes_add(joined, text, strlen(text));
    }
    list_add(joined, '\0');
    return joined->items;
}

static void read_comment(const struct node *node, struct entry entry)
{
    struct policy_builder *builder = builder_of(node);
    const char *comment = comment_of(node);
    if (entry.kind == RULE)
        builder_rule(builder, entry.index)->comment = builder_add_text(builder, comment);
    else if (entry.kind == COMPARTMENT && !builder_compartment(builder, entry.index)->comment)
        builder_compartment(builder, entry.index)->comment = builder_add_text(builder, comment);
}

static void read_compartment(const struct node *node)
{
    struct reading *reading = node->reading;
    if (!*node->key)
        fail_at(node, place_of_key(node), "invalid value",
                policy_format("the empty name belongs to the default compartment"));
    const char *mistake = reading_unseen_mistake(node->key);
    if (mistake)
        fail_at(node, place_of_key(node), "invalid name", policy_format("%s", mistake));
    uint32_t index = builder_declare(&reading->builder, node->key, place_of_key(node));
    /* Files may share a name and merge; one file may not give it twice. */
    uint32_t *declared_by = builder_declared_by(&reading->builder, index);
    if (*declared_by == reading->source_number)
        fail_repeated(node);
    *declared_by = reading->source_number;
    read_object(node, policy_compartment_fields, (struct entry){COMPARTMENT, index});
}

static void read_compartments(const struct node *node)
{
    expect_object(node);
    bool commented = false;
    for (struct node each = first_child(node); each.json; each = next_child(each)) {
        if (strcmp(each.json->string, "comment") != 0 || cJSON_IsObject(each.json)) {
            read_compartment(&each);
            continue;
        }
        if (commented)
            fail_repeated(&each);
        commented = true;
        read_comment(&each, (struct entry){0});
    }
}

static void read_rule(const struct node *node, enum policy_rule_kind kind)
{
    struct policy_builder *builder = builder_of(node);
    size_t patterns_before = builder->patterns.count;
    uint32_t index = builder_add_rule(builder, kind, place_of(node));
    if (kind == POLICY_IMPLIED)
        builder_extend_rule(builder, index, POLICY_SUBJECTS, "*", place_of(node));
    read_object(node, policy_rule_fields[kind], (struct entry){RULE, index});
    bool has_only_subject = builder->patterns.count == patterns_before + 1;
    if (kind == POLICY_ACL && has_only_subject)
        fail(node, "no rule objects specified", "give \"symbols\", \"compartments\" or \"object\"");
    for (unsigned region = 0; region < POLICY_REGION_COUNT; region++) {
        const char *key = policy_narrowing_key(policy_region_names[region]);
        struct node list = member(node, key);
        if (list.json && !(builder_rule(builder, index)->flags >> region & 1))
            fail(&list, "invalid value",
                 policy_format("%s narrow the \"%s\" region, which is not shared here", key,
                               policy_region_names[region]));
    }
}

static void read_on_denial(const struct node *node, uint32_t index)
{
    if (strcmp(string_of(node), "fail") == 0)
        builder_compartment(builder_of(node), index)->properties[POLICY_FAILS] = place_of_key(node);
    else if (strcmp(string_of(node), "stop") != 0)
        fail(node, "invalid value", "use \"stop\" or \"fail\"");
}

static void read_build(const struct node *node)
{
    const char *mistake = reading_unseen_mistake(node->key);
    if (mistake)
        fail_at(node, place_of_key(node), "invalid name", policy_format("%s", mistake));
    char *id = (char *)string_of(node);
    for (char *digit = id; *digit; digit++)
        *digit = (char)tolower((unsigned char)*digit);
    if (!*id || id[strspn(id, "0123456789abcdef")])
        fail(node, "invalid value", "a build id is hexadecimal digits, as `readelf -n` shows it");
    if (!builder_add_build(builder_of(node), node->key, id, place_of_key(node)))
        fail_repeated(node);
}

static void read_builds(const struct node *node)
{
    expect_object(node);
    for (struct node each = first_child(node); each.json; each = next_child(each))
        if (strcmp(each.json->string, "comment") == 0)
            read_comment(&each, (struct entry){0});
        else
            read_build(&each);
}

static void mark_learned(struct policy_builder *builder, policy_text file)
{
    for (uint32_t i = 0; i < builder->rules.count; i++) {
        struct policy_rule *rule = builder_rule(builder, i);
        if (rule->kind == POLICY_ACL && rule->place.file == file &&
            !(rule->flags & POLICY_FOR_UNLISTED))
            rule->flags |= POLICY_LEARNED;
    }
}

static void read_element(const struct node *node, const struct field *field, struct entry entry)
{
    struct policy_builder *builder = builder_of(node);
    size_t next_pattern = builder->patterns.count;
    if (field->type == FIELD_RULES)
        read_rule(node, field->detail);
    else if (field->type == FIELD_GLOBS)
        add_glob(node, field->detail, entry);
    else
        builder_rule(builder, entry.index)->flags |= region_of(node);
    if ((field->needs & FIELD_UNTRIED) && next_pattern < builder->patterns.count)
        builder_pattern(builder, next_pattern)->is_untried = true;
}

static void read_field(const struct node *node, const struct field *field, struct entry entry)
{
    switch (field->type) {
    case FIELD_COMMENT:
        read_comment(node, entry);
        break;
    case FIELD_STRING:
        string_of(node);
        break;
    case FIELD_VERSION:
        break; /* Checked before anything else. */
    case FIELD_COMPARTMENTS:
        read_compartments(node);
        break;
    case FIELD_UNLISTED:
        if (strcmp(string_of(node), "confined") != 0)
            fail(node, "invalid value", "the only value known is \"confined\"");
        classes_confine_unlisted(builder_of(node), place_of_key(node));
        break;
    case FIELD_LEARNED:
        if (boolean_of(node))
            mark_learned(builder_of(node), place_of(node).file);
        break;
    case FIELD_BUILDS:
        read_builds(node);
        break;
    case FIELD_ON_DENIAL:
        read_on_denial(node, entry.index);
        break;
    case FIELD_GLOB:
        read_named_glob(node, field->detail, entry);
        break;
    case FIELD_TARGET:
        read_target(node, entry);
        break;
    case FIELD_PROPERTY:
        read_property(node, field->detail, entry.index);
        break;
    case FIELD_FLAG:
        if (boolean_of(node))
            builder_rule(builder_of(node), entry.index)->flags |= field->detail;
        break;
    case FIELD_PERMISSIONS:
        read_permissions(node, builder_rule(builder_of(node), entry.index));
        break;
    case FIELD_RULES:
    case FIELD_GLOBS:
    case FIELD_REGIONS:
        expect_array(node, field->needs);
        for (struct node each = first_child(node); each.json; each = next_child(each)) {
            read_element(&each, field, entry);
        }
        break;
    }
}

static void read_object(const struct node *object, const struct field *fields, struct entry entry)
{
    check_keys(object, fields);
    for (const struct field *field = fields; field->key; field++) {
        struct node value = member(object, field->key);
        if (value.json)
            read_field(&value, field, entry);
        else if (field->needs & FIELD_REQUIRED)
            fail(&value, "missing value", NULL);
    }
}

void read_json_policy(struct reading *reading)
{
    parse_json(reading);
    struct node root = {.reading = reading, .json = reading->json};
    expect_object(&root);
    /* The version comes first, or a later version's keys would be reported as misspellings. */
    struct node version = member(&root, "version");
    if (version.json &&
        !(cJSON_IsNumber(version.json) && version.json->valuedouble == POLICY_JSON_VERSION))
        fail(&version, "invalid value", "the only version known is the number 1");
    read_object(&root, policy_top_fields, (struct entry){0});
}
