#include "policy/files/builder.h"

#include "policy/glob.h"
#include "policy/hash.h"
#include "policy/slips.h"

#include <stdlib.h>
#include <string.h>

/*
 * A name in the hash map is qualified by a policy_list and a scope. Other names use list
 * numbers that no pattern has.
 */
#define COMPARTMENT_NAMES POLICY_LIST_COUNT
#define BUILD_NAMES (POLICY_LIST_COUNT + 1)

struct name_slot {
    bool used;
    uint32_t hash; /* Of the list, the scope and the name. */
    uint32_t list, scope;
    policy_text name;
    uint32_t value;
};

policy_text builder_add_text(struct policy_builder *builder, const char *text)
{
    if (builder->strings.count == 0)
        list_add(&builder->strings, '\0');
    return *text ? bytes_add(&builder->strings, text, strlen(text) + 1) : 0;
}

const char *builder_string(const struct policy_builder *builder, policy_text text)
{
    return builder->strings.items + text;
}

struct policy_compartment *builder_compartment(const struct policy_builder *builder, uint32_t index)
{
    return builder->compartments.items + index;
}

struct policy_rule *builder_rule(const struct policy_builder *builder, uint32_t index)
{
    return builder->rules.items + index;
}

struct policy_pattern *builder_pattern(const struct policy_builder *builder, uint32_t index)
{
    return builder->patterns.items + index;
}

uint32_t *builder_declared_by(const struct policy_builder *builder, uint32_t compartment)
{
    return builder->declared_by.items + compartment;
}

static uint32_t hash_name(uint32_t list, uint32_t scope, const char *name)
{
    uint32_t hash = policy_hash_start(list, scope);
    for (; *name; name++)
        hash = policy_hash_add(hash, (unsigned char)*name);
    return hash;
}

static uint32_t look_up(const struct policy_builder *builder, uint32_t list, uint32_t scope,
                        const char *name)
{
    if (!builder->slots)
        return POLICY_NONE;
    uint32_t hash = hash_name(list, scope, name);
    for (size_t i = policy_hash_bucket(hash, builder->slot_count); builder->slots[i].used;
         i = (i + 1) % builder->slot_count) {
        const struct name_slot *slot = &builder->slots[i];
        if (slot->hash == hash && slot->list == list && slot->scope == scope &&
            strcmp(builder_string(builder, slot->name), name) == 0)
            return slot->value;
    }
    return POLICY_NONE;
}

static void place_slot(struct name_slot *slots, size_t count, struct name_slot slot)
{
    size_t i = policy_hash_bucket(slot.hash, count);
    while (slots[i].used)
        i = (i + 1) % count;
    slots[i] = slot;
}

static void grow_map(struct policy_builder *builder)
{
    size_t count = builder->slot_count ? 2 * builder->slot_count : 64;
    struct name_slot *slots = policy_checked(calloc(count, sizeof *slots));
    for (size_t i = 0; i < builder->slot_count; i++)
        if (builder->slots[i].used)
            place_slot(slots, count, builder->slots[i]);
    free(builder->slots);
    builder->slots = slots;
    builder->slot_count = count;
}

static void remember(struct policy_builder *builder, uint32_t list, uint32_t scope,
                     policy_text name, uint32_t value)
{
    if (2 * builder->slots_used++ >= builder->slot_count)
        grow_map(builder);
    uint32_t hash = hash_name(list, scope, builder_string(builder, name));
    place_slot(builder->slots, builder->slot_count,
               (struct name_slot){true, hash, list, scope, name, value});
}

uint32_t builder_find_compartment(const struct policy_builder *builder, const char *name)
{
    return look_up(builder, COMPARTMENT_NAMES, 0, name);
}

uint32_t builder_declare(struct policy_builder *builder, const char *name,
                         struct policy_place place)
{
    uint32_t index = builder_find_compartment(builder, name);
    if (index != POLICY_NONE)
        return index;
    index = builder->compartments.count;
    policy_text text = builder_add_text(builder, name);
    list_add(&builder->compartments, {.name = text, .place = place});
    list_add(&builder->declared_by, 0);
    remember(builder, COMPARTMENT_NAMES, 0, text, index);
    return index;
}

static uint32_t add_pattern(struct policy_builder *builder, uint32_t owner, enum policy_list list,
                            uint32_t scope, const char *glob, struct policy_place place)
{
    list_add(&builder->patterns, {.glob = builder_add_text(builder, glob),
                                  .list = list,
                                  .scope = scope,
                                  .owner = owner,
                                  .next = POLICY_NONE,
                                  .place = place});
    return builder->patterns.count - 1;
}

static void remember_pattern(struct policy_builder *builder, uint32_t index)
{
    const struct policy_pattern *pattern = builder_pattern(builder, index);
    remember(builder, pattern->list, pattern->scope, pattern->glob, index);
}

uint32_t builder_claim(struct policy_builder *builder, uint32_t compartment, enum policy_list list,
                       const char *glob, struct policy_place place)
{
    uint32_t earlier = look_up(builder, list, 0, glob);
    if (earlier != POLICY_NONE)
        return builder_pattern(builder, earlier)->owner == compartment ? POLICY_NONE : earlier;
    remember_pattern(builder, add_pattern(builder, compartment, list, 0, glob, place));
    return POLICY_NONE;
}

uint32_t builder_add_rule(struct policy_builder *builder, enum policy_rule_kind kind,
                          struct policy_place place)
{
    list_add(&builder->rules, {.kind = kind, .place = place});
    return builder->rules.count - 1;
}

void builder_extend_rule(struct policy_builder *builder, uint32_t index, enum policy_list list,
                         const char *glob, struct policy_place place)
{
    struct policy_rule *rule = builder_rule(builder, index);
    if (list == POLICY_DEFINERS)
        rule->flags |= POLICY_HAS_DEFINERS;
    if (list == POLICY_SITES)
        rule->flags |= POLICY_HAS_SITES;
    if (list == POLICY_FRAMES || list == POLICY_VARIABLES)
        rule->flags |= list == POLICY_FRAMES ? POLICY_HAS_FRAMES : POLICY_HAS_VARIABLES;
    if (list != POLICY_SUBJECTS) {
        uint32_t scope = list < POLICY_DEFINERS ? rule->subject : list < POLICY_FRAMES ? index : 0;
        add_pattern(builder, index, list, scope, glob, place);
        return;
    }
    uint32_t added = add_pattern(builder, index, list, rule->kind, glob, place);
    rule->subject = look_up(builder, list, rule->kind, glob);
    if (rule->subject == POLICY_NONE) {
        rule->subject = added;
        remember_pattern(builder, added);
    }
}

bool builder_add_build(struct policy_builder *builder, const char *object, const char *id,
                       struct policy_place place)
{
    uint32_t index = look_up(builder, BUILD_NAMES, 0, object);
    if (index == POLICY_NONE) {
        policy_text name = builder_add_text(builder, object);
        remember(builder, BUILD_NAMES, 0, name, builder->builds.count);
        list_add(&builder->builds, {name, builder_add_text(builder, id), place});
        return true;
    }
    struct policy_build *build = &builder->builds.items[index];
    if (strcmp(builder_string(builder, build->id), id) != 0)
        build->id = builder_add_text(builder, "0");
    bool is_repeat = build->place.file == place.file;
    build->place = place;
    return !is_repeat;
}

static struct policy_span reserve(size_t *size, size_t count, size_t item_size)
{
    struct policy_span span = {*size, count};
    *size += (count * item_size + sizeof(uint32_t) - 1) / sizeof(uint32_t) * sizeof(uint32_t);
    return span;
}

static struct policy_table lay_out(const struct policy_builder *builder)
{
    size_t bucket_count = 1, size = sizeof(struct policy_table);
    while (bucket_count < 2 * builder->patterns.count)
        bucket_count *= 2;
    struct policy_table table = {
        .magic = POLICY_MAGIC, .version = POLICY_TABLE_VERSION, .unlisted = builder->unlisted};
    table.compartments =
        reserve(&size, builder->compartments.count, sizeof(struct policy_compartment));
    table.rules = reserve(&size, builder->rules.count, sizeof(struct policy_rule));
    table.patterns = reserve(&size, builder->patterns.count, sizeof(struct policy_pattern));
    table.builds = reserve(&size, builder->builds.count, sizeof(struct policy_build));
    table.buckets = reserve(&size, bucket_count, sizeof(uint32_t));
    table.strings = reserve(&size, builder->strings.count ? builder->strings.count : 1, 1);
    table.size = size;
    return table;
}

/* One source adds under 1 GiB, so a table that was under 1 GiB cannot pass 4 GiB. */
bool builder_is_full(const struct policy_builder *builder)
{
    return lay_out(builder).size >= 1u << 30;
}

static void *writable(struct policy_table *table, struct policy_span span)
{
    return (char *)table + span.offset;
}

static void copy_in(struct policy_table *table, struct policy_span span, const void *items,
                    size_t size)
{
    if (size)
        memcpy(writable(table, span), items, size);
}

/* Works backwards, so that each chain runs forwards and the validator can see that it ends. */
static void build_index(struct policy_table *table)
{
    struct policy_pattern *patterns = writable(table, table->patterns);
    uint32_t *buckets = writable(table, table->buckets);
    for (uint32_t i = 0; i < table->buckets.count; i++)
        buckets[i] = POLICY_NONE;
    for (uint32_t i = table->patterns.count; i-- > 0;) {
        struct policy_pattern *pattern = &patterns[i];
        if (pattern->list == POLICY_SUBJECTS && policy_rules(table)[pattern->owner].subject != i)
            continue;
        uint32_t hash = policy_hash_start(pattern->list, pattern->scope);
        const char *glob = policy_string(table, pattern->glob);
        for (char byte; (byte = policy_glob_take_literal(&glob)); pattern->prefix_length++)
            hash = policy_hash_add(hash, (unsigned char)byte);
        if (pattern->prefix_length > table->longest_prefix[pattern->list])
            table->longest_prefix[pattern->list] = pattern->prefix_length;
        if (*glob && pattern->prefix_length > table->longest_before_wildcard[pattern->list])
            table->longest_before_wildcard[pattern->list] = pattern->prefix_length;
        uint32_t *bucket = &buckets[policy_hash_bucket(hash, table->buckets.count)];
        pattern->next = *bucket;
        *bucket = i;
    }
}

/* Marks or unmarks the first rule that limits a subject which is spelled so. */
static void set_must_match(const struct policy_builder *builder, struct policy_table *table,
                           policy_text subject, bool must)
{
    uint32_t first = POLICY_NONE;
    for (uint32_t kind = 0; kind < POLICY_RULE_KIND_COUNT; kind++) {
        uint32_t found = look_up(builder, POLICY_SUBJECTS, kind, policy_string(table, subject));
        first = policy_kind_limits(kind) && found < first ? found : first;
    }
    struct policy_rule *rules = writable(table, table->rules);
    if (first == POLICY_NONE || strcmp(policy_string(table, subject), POLICY_UNLISTED) == 0)
        return;
    uint32_t *flags = &rules[policy_patterns(table)[first].owner].flags;
    *flags = must ? *flags | POLICY_MUST_MATCH : *flags & ~POLICY_MUST_MATCH;
}

/* A subject that names a protected compartment is reported by that declaration. */
static void mark_needed_subjects(const struct policy_builder *builder, struct policy_table *table)
{
    list_each (rule, &builder->rules)
        if (policy_kind_limits(rule->kind))
            set_must_match(builder, table, policy_patterns(table)[rule->subject].glob, true);
    list_each (rule, &builder->rules)
        if (rule->flags & POLICY_MAY_MISS)
            set_must_match(builder, table, policy_patterns(table)[rule->subject].glob, false);
    list_each (declared, &builder->compartments)
        if (policy_has(declared, POLICY_OPTIONAL) || policy_must_match(declared))
            set_must_match(builder, table, declared->name, false);
}

struct policy_table *builder_finish(const struct policy_builder *builder)
{
    struct policy_table header = lay_out(builder);
    struct policy_table *table = policy_checked(calloc(1, header.size));
    *table = header;
    copy_in(table, table->compartments, builder->compartments.items,
            builder->compartments.count * sizeof *builder->compartments.items);
    copy_in(table, table->rules, builder->rules.items,
            builder->rules.count * sizeof *builder->rules.items);
    copy_in(table, table->patterns, builder->patterns.items,
            builder->patterns.count * sizeof *builder->patterns.items);
    copy_in(table, table->builds, builder->builds.items,
            builder->builds.count * sizeof *builder->builds.items);
    copy_in(table, table->strings, builder->strings.items,
            builder->strings.count * sizeof *builder->strings.items);
    build_index(table);
    mark_needed_subjects(builder, table);
    return table;
}

void builder_free(struct policy_builder *builder)
{
    free(builder->compartments.items);
    free(builder->rules.items);
    free(builder->patterns.items);
    free(builder->builds.items);
    free(builder->strings.items);
    free(builder->declared_by.items);
    free(builder->slots);
}
