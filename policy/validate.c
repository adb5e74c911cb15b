/* Proves that no query on a block can leave it or loop, but not that the block is honest. */
#include "policy/overview.h"
#include "policy/table.h"

static bool span_fits(const struct policy_table *table, struct policy_span span, size_t item_size)
{
    return span.offset >= sizeof *table && span.offset % sizeof(uint32_t) == 0 &&
           span.offset <= table->size && span.count <= (table->size - span.offset) / item_size;
}

static bool spans_fit(const struct policy_table *table)
{
    return span_fits(table, table->compartments, sizeof(struct policy_compartment)) &&
           span_fits(table, table->rules, sizeof(struct policy_rule)) &&
           span_fits(table, table->patterns, sizeof(struct policy_pattern)) &&
           span_fits(table, table->builds, sizeof(struct policy_build)) &&
           span_fits(table, table->buckets, sizeof(uint32_t)) &&
           span_fits(table, table->strings, 1);
}

static bool is_text(const struct policy_table *table, policy_text text)
{
    return text < table->strings.count;
}

static bool compartments_are_sound(const struct policy_table *table)
{
    for (uint32_t i = 0; i < table->compartments.count; i++) {
        const struct policy_compartment *compartment = &policy_compartments(table)[i];
        if (!is_text(table, compartment->name) || !is_text(table, compartment->comment) ||
            !is_text(table, compartment->place.file))
            return false;
        for (int property = 0; property < POLICY_PROPERTY_COUNT; property++)
            if (!is_text(table, compartment->properties[property].file))
                return false;
    }
    return true;
}

static bool rules_are_sound(const struct policy_table *table)
{
    for (uint32_t i = 0; i < table->rules.count; i++) {
        const struct policy_rule *rule = &policy_rules(table)[i];
        if (rule->kind >= POLICY_RULE_KIND_COUNT || rule->subject >= table->patterns.count ||
            !is_text(table, rule->comment) || !is_text(table, rule->place.file))
            return false;
    }
    return true;
}

static bool patterns_are_sound(const struct policy_table *table)
{
    for (uint32_t i = 0; i < table->patterns.count; i++) {
        const struct policy_pattern *pattern = &policy_patterns(table)[i];
        uint32_t owners = policy_list_is_of_compartment(pattern->list) ? table->compartments.count
                                                                       : table->rules.count;
        bool leads_on = pattern->next > i && pattern->next < table->patterns.count;
        if (pattern->list >= POLICY_LIST_COUNT || pattern->owner >= owners ||
            !is_text(table, pattern->glob) || !is_text(table, pattern->place.file) ||
            (pattern->next != POLICY_NONE && !leads_on))
            return false;
    }
    return true;
}

static bool builds_are_sound(const struct policy_table *table)
{
    for (uint32_t i = 0; i < table->builds.count; i++) {
        const struct policy_build *build = &policy_builds(table)[i];
        if (!is_text(table, build->object) || !is_text(table, build->id) ||
            !is_text(table, build->place.file))
            return false;
    }
    return true;
}

static bool buckets_are_sound(const struct policy_table *table)
{
    const uint32_t *buckets = policy_span_start(table, table->buckets);
    uint32_t count = table->buckets.count;
    for (uint32_t i = 0; i < count; i++)
        if (buckets[i] != POLICY_NONE && buckets[i] >= table->patterns.count)
            return false;
    return count != 0 && (count & (count - 1)) == 0;
}

const char *policy_validate(const void *block, size_t size)
{
    const struct policy_table *table = block;
    if ((uintptr_t)block % sizeof(uint32_t) != 0)
        return "the policy table is misaligned";
    if (size < sizeof *table || table->magic != POLICY_MAGIC)
        return "not a policy table";
    if (table->version != POLICY_TABLE_VERSION)
        return "the policy table is of another version";
    if (table->size > size || !spans_fit(table))
        return "the policy table is truncated";
    if (table->strings.count == 0 || *policy_string(table, table->strings.count - 1) != '\0' ||
        !is_text(table, table->unlisted.file) || !compartments_are_sound(table) ||
        !rules_are_sound(table) || !patterns_are_sound(table) || !builds_are_sound(table) ||
        !buckets_are_sound(table))
        return "the policy table is damaged";
    return NULL;
}
