/* Finds what a well-formed policy says in vain, and what `cloison run` would refuse. */
#include <stdlib.h>
#include <string.h>

#include "policy/builtin.h"
#include "policy/glob.h"
#include "policy/memory.h"
#include "tools/cloison-inspect/model.h"

struct names {
    LIST(const char *) sorted;
};

/* Everything in the program that a pattern could match. */
struct vocabulary {
    struct names objects, groupable, needed, compartments, symbols;
};

const char *describe_place(const struct model *model, const struct policy_table *table,
                           struct policy_place place)
{
    if (table == policy_builtin())
        return "the built-in policy";
    const char *file = policy_string(table, place.file);
    return table == model->policy ? policy_format("%s:%u:%u", file, place.line, place.column)
                                  : policy_format("the policy embedded in %s", file);
}

static void add_name(struct names *names, const char *name)
{
    if (name)
        list_add(&names->sorted, name);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void sort_names(struct names *names)
{
    if (names->sorted.count)
        qsort(names->sorted.items, names->sorted.count, sizeof(const char *), compare_names);
}

/* The first name that does not sort before `prefix`. */
static size_t first_from(const struct names *names, const char *prefix)
{
    size_t low = 0;
    for (size_t high = names->sorted.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(names->sorted.items[middle], prefix) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Only names that start with the pattern's literal prefix are tried. */
static bool matches_any(const struct policy_table *table, const struct policy_pattern *pattern,
                        const struct names *names)
{
    const char *glob = policy_string(table, pattern->glob);
    char *prefix = allocate_zeroed(strlen(glob) + 1);
    size_t length = 0;
    while ((prefix[length] = policy_glob_take_literal(&glob)))
        length++;
    bool found = false;
    for (size_t i = first_from(names, prefix);
         !found && i < names->sorted.count && strncmp(names->sorted.items[i], prefix, length) == 0;
         i++)
        found = policy_pattern_matches(table, pattern, names->sorted.items[i]);
    free(prefix);
    return found;
}

static void learn_object(struct vocabulary *known, const struct object *object)
{
    bool is_libc = strcmp(object->parts.items[0].compartment->name, POLICY_LIBC) == 0;
    for (size_t i = 0; i < POLICY_OBJECT_SPELLINGS; i++) {
        add_name(&known->objects, policy_object_spelling(&object->facts, i));
        if (!is_libc)
            add_name(&known->groupable, policy_object_spelling(&object->facts, i));
    }
    list_each (name, &object->elf.needed)
        add_name(&known->needed, *name);
    list_each (part, &object->parts) {
        add_name(&known->compartments, part->name.full);
        add_name(&known->compartments, part->name.local);
        if (part != object->parts.items)
            add_name(&known->groupable, part->own_name);
    }

    list_each (symbol, &object->elf.dynamic_symbols)
        add_name(&known->symbols, symbol->name);
    list_each (symbol, &object->elf.named)
        if (!symbol->dynamic)
            add_name(&known->symbols, symbol->name);
    const struct embed_view *embedded = &object->elf.embedded;
    for (size_t i = 0; i < embedded->function_count; i++)
        add_name(&known->symbols, embed_string(embedded, embedded->functions[i].name));
    for (size_t i = 0; i < embedded->reference_count; i++)
        add_name(&known->symbols, embed_string(embedded, embedded->references[i].symbol));
}

static struct vocabulary learn_program(const struct model *model)
{
    struct vocabulary known = {0};
    list_each (object, &model->objects)
        learn_object(&known, *object);
    sort_names(&known.objects);
    sort_names(&known.groupable);
    sort_names(&known.needed);
    sort_names(&known.compartments);
    sort_names(&known.symbols);
    return known;
}

static bool has_name(const struct names *names, const char *name)
{
    size_t at = first_from(names, name);
    return at < names->sorted.count && strcmp(names->sorted.items[at], name) == 0;
}

/* Why a pattern has no effect on this program, or NULL. */
static const char *why_in_vain(const struct policy_table *table,
                               const struct policy_pattern *pattern, const struct vocabulary *known)
{
    switch (pattern->list) {
    case POLICY_FILES:
    case POLICY_SYMBOLS:
        return has_name(&known->compartments,
                        policy_string(table, policy_compartments(table)[pattern->owner].name))
                   ? NULL
                   : "matches nothing: it takes effect in cloison-ld, and no object here was "
                     "linked with this compartment";
    case POLICY_LIBRARIES:
        if (matches_any(table, pattern, &known->groupable))
            return NULL;
        return matches_any(table, pattern, &known->objects)
                   ? "matches nothing outside " POLICY_LIBC ", which cannot be regrouped"
                   : "matches nothing among the objects loaded at start";
    case POLICY_DEFINERS:
        return matches_any(table, pattern, &known->objects)
                   ? NULL
                   : "matches nothing among the objects loaded at start";
    case POLICY_DEPENDENTS:
        return matches_any(table, pattern, &known->needed)
                   ? NULL
                   : "matches nothing among the libraries that the objects need";
    case POLICY_SUBJECTS:
        return matches_any(table, pattern, &known->compartments)
                   ? NULL
                   : "matches nothing among the compartments, so its rule applies to none";
    case POLICY_TARGET_COMPARTMENTS:
    case POLICY_CALLERS:
    case POLICY_SHARE_OWNERS:
        return matches_any(table, pattern, &known->compartments)
                   ? NULL
                   : "matches nothing among the compartments";
    case POLICY_TARGET_SYMBOLS:
        return matches_any(table, pattern, &known->symbols) ? NULL
                                                            : "matches nothing among the symbols";
    default:
        return NULL;
    }
}

static void find_unmatched(struct model *model)
{
    const struct policy_table *table = model->policy;
    if (!table->patterns.count)
        return;
    struct vocabulary known = learn_program(model);
    for (uint32_t i = 0; i < table->patterns.count; i++) {
        const struct policy_pattern *pattern = &policy_patterns(table)[i];
        const char *glob = policy_string(table, pattern->glob);
        const char *why = why_in_vain(table, pattern, &known);
        if (why)
            list_add(&model->warnings,
                     {"unmatched",
                      policy_format("%s: \"%s\" %s", describe_place(model, table, pattern->place),
                                    glob, why),
                      glob});
    }
}

static void find_refused_key(struct model *model, const struct policy_table *table)
{
    struct policy_place place;
    const char *key = policy_first_protection(table, &place);
    if (key)
        list_add(&model->warnings,
                 {.kind = "refused",
                  .message = policy_format(
                      "%s: cloison run refuses this policy, because it cannot enforce \"%s\"",
                      describe_place(model, table, place), key)});
}

void review_policies(struct model *model)
{
    find_refused_key(model, model->policy);
    list_each (object, &model->objects)
        find_refused_key(model, (*object)->embedded_policy);
    if (model->program)
        find_unmatched(model);
}
