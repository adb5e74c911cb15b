/* Writes a table as JSON: keys in the order of json_format.c, without empty or default values. */
#include "policy/files/json_format.h"
#include "policy/files/memory.h"
#include "policy/files/reader.h"
#include "policy/overview.h"

#include <cjson/cJSON.h>
#include <stdlib.h>

/* The patterns of each compartment or rule, as lists threaded through the pattern array. */
struct writer {
    const struct policy_table *table;
    uint32_t *first; /* For the compartments, then for the rules. */
    uint32_t *next;
};

static void thread_patterns(struct writer *writer)
{
    const struct policy_table *table = writer->table;
    size_t entries = (size_t)table->compartments.count + table->rules.count;
    writer->first = policy_checked(calloc(entries + 1, sizeof(uint32_t)));
    writer->next = policy_checked(calloc(table->patterns.count + 1, sizeof(uint32_t)));
    for (size_t i = 0; i < entries; i++)
        writer->first[i] = POLICY_NONE;
    for (uint32_t i = table->patterns.count; i-- > 0;) {
        const struct policy_pattern *pattern = &policy_patterns(table)[i];
        uint32_t base =
            policy_list_is_of_compartment(pattern->list) ? 0 : table->compartments.count;
        writer->next[i] = writer->first[base + pattern->owner];
        writer->first[base + pattern->owner] = i;
    }
}

static void write_globs(const struct writer *writer, cJSON *object, const struct field *field,
                        size_t entry)
{
    cJSON *array = NULL;
    if (field->type == FIELD_GLOBS && (field->needs & FIELD_REQUIRED))
        array = cJSON_AddArrayToObject(object, field->key);
    for (uint32_t i = writer->first[entry]; i != POLICY_NONE; i = writer->next[i]) {
        const struct policy_pattern *pattern = &policy_patterns(writer->table)[i];
        if (pattern->list != field->detail || pattern->is_derived ||
            pattern->is_untried != !!(field->needs & FIELD_UNTRIED))
            continue;
        const char *glob = policy_string(writer->table, pattern->glob);
        if (field->type == FIELD_GLOB) {
            cJSON_AddStringToObject(object, field->key, glob);
            return;
        }
        if (!array)
            array = cJSON_AddArrayToObject(object, field->key);
        cJSON_AddItemToArray(array, cJSON_CreateString(glob));
    }
}

static void write_common_field(const struct writer *writer, cJSON *object,
                               const struct field *field, size_t entry, policy_text comment)
{
    if (field->type == FIELD_GLOB || field->type == FIELD_GLOBS)
        write_globs(writer, object, field, entry);
    else if (field->type == FIELD_COMMENT && comment)
        cJSON_AddStringToObject(object, field->key, policy_string(writer->table, comment));
}

static void write_compartments(const struct writer *writer, cJSON *map)
{
    for (uint32_t i = 0; i < writer->table->compartments.count; i++) {
        const struct policy_compartment *compartment = &policy_compartments(writer->table)[i];
        cJSON *object =
            cJSON_AddObjectToObject(map, policy_string(writer->table, compartment->name));
        for (const struct field *field = policy_compartment_fields; field->key; field++) {
            write_common_field(writer, object, field, i, compartment->comment);
            if (field->type == FIELD_PROPERTY && policy_has(compartment, field->detail))
                cJSON_AddTrueToObject(object, field->key);
            if (field->type == FIELD_ON_DENIAL && policy_has(compartment, POLICY_FAILS))
                cJSON_AddStringToObject(object, field->key, "fail");
        }
    }
}

static void write_rule_field(cJSON *object, const struct field *field,
                             const struct policy_rule *rule)
{
    if (field->type == FIELD_FLAG && (rule->flags & field->detail)) {
        cJSON_AddTrueToObject(object, field->key);
    } else if (field->type == FIELD_PERMISSIONS) {
        char letters[sizeof POLICY_PERMISSION_LETTERS] = "", *end = letters;
        for (int i = 0; POLICY_PERMISSION_LETTERS[i]; i++)
            if (rule->permissions & (1u << i))
                *end++ = POLICY_PERMISSION_LETTERS[i];
        cJSON_AddStringToObject(object, field->key, letters);
    } else if (field->type == FIELD_REGIONS) {
        cJSON *regions = cJSON_AddArrayToObject(object, field->key);
        for (int i = 0; i < POLICY_REGION_COUNT; i++)
            if (rule->flags & (1u << i))
                cJSON_AddItemToArray(regions, cJSON_CreateString(policy_region_names[i]));
    }
}

static void write_rules(const struct writer *writer, cJSON *root, const struct field *list)
{
    const struct policy_table *table = writer->table;
    cJSON *array = NULL;
    for (uint32_t i = 0; i < table->rules.count; i++) {
        const struct policy_rule *rule = &policy_rules(table)[i];
        if (rule->kind != list->detail || (rule->flags & POLICY_FOR_UNLISTED))
            continue;
        if (!array)
            array = cJSON_AddArrayToObject(root, list->key);
        cJSON *object = cJSON_CreateObject();
        cJSON_AddItemToArray(array, object);
        for (const struct field *field = policy_rule_fields[rule->kind]; field->key; field++) {
            write_common_field(writer, object, field, table->compartments.count + i, rule->comment);
            write_rule_field(object, field, rule);
        }
    }
}

static void write_builds(const struct policy_table *table, cJSON *map)
{
    for (uint32_t i = 0; i < table->builds.count; i++)
        cJSON_AddStringToObject(map, policy_string(table, policy_builds(table)[i].object),
                                policy_string(table, policy_builds(table)[i].id));
}

static bool is_learned(const struct policy_table *table)
{
    for (uint32_t i = 0; i < table->rules.count; i++)
        if (policy_rules(table)[i].flags & POLICY_LEARNED)
            return true;
    return false;
}

char *policy_to_json(const struct policy_table *table)
{
    policy_check_json_allocations();
    struct writer writer = {.table = table};
    thread_patterns(&writer);
    cJSON *root = cJSON_CreateObject();
    for (const struct field *field = policy_top_fields; field->key; field++) {
        if (field->type == FIELD_VERSION)
            cJSON_AddNumberToObject(root, field->key, POLICY_JSON_VERSION);
        else if (field->type == FIELD_COMPARTMENTS)
            write_compartments(&writer, cJSON_AddObjectToObject(root, field->key));
        else if (field->type == FIELD_UNLISTED && table->unlisted.line)
            cJSON_AddStringToObject(root, field->key, "confined");
        else if (field->type == FIELD_LEARNED && is_learned(table))
            cJSON_AddTrueToObject(root, field->key);
        else if (field->type == FIELD_BUILDS && table->builds.count)
            write_builds(table, cJSON_AddObjectToObject(root, field->key));
        else if (field->type == FIELD_RULES)
            write_rules(&writer, root, field);
    }
    char *text = policy_checked(cJSON_PrintUnformatted(root));
    cJSON_Delete(root);
    free(writer.first);
    free(writer.next);
    return text;
}
