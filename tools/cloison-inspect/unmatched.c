/* Finds the patterns that match nothing: a --policy file's, and those that the linker embedded. */
#include <stdlib.h>
#include <string.h>

#include "base/sys.h"
#include "base/syscalls.h"
#include "policy/files/memory.h"
#include "policy/glob.h"
#include "policy/overview.h"
#include "policy/shares.h"
#include "policy/slips.h"
#include "tools/cloison-inspect/index.h"
#include "tools/cloison-inspect/model.h"

/* Everything in the program that a pattern could match. */
struct vocabulary {
    struct index objects, groupable, needed, compartments, symbols;
    struct index placed;    /* The compartments that a link has placed, each with its table. */
    struct index unmatched; /* Those tables' rows of patterns, by glob. */
};

/* Only names that start with the pattern's literal prefix are tried. */
static bool matches_any(const struct policy_table *table, const struct policy_pattern *pattern,
                        const struct index *names)
{
    const char *glob = policy_string(table, pattern->glob);
    char *prefix = allocate_zeroed(strlen(glob) + 1);
    for (char *end = prefix; (*end = policy_glob_take_literal(&glob));)
        end++;
    struct matches candidates = index_find_prefix(names, prefix);
    free(prefix);
    list_each (candidate, &candidates)
        if (policy_pattern_matches(table, pattern, candidate->name))
            return true;
    return false;
}

static void learn_table(struct vocabulary *known, const struct embed_view *table)
{
    for (uint32_t i = 1; i < table->compartment_count; i++)
        index_add(&known->placed, embed_compartment_name(table, i), table);
    for (size_t i = 0; i < table->unmatched_count; i++)
        index_add(&known->unmatched, embed_string(table, table->unmatched[i].glob),
                  &table->unmatched[i]);
    for (size_t i = 0; i < table->function_count; i++)
        index_add(&known->symbols, embed_string(table, table->functions[i].name), NULL);
    for (size_t i = 0; i < table->reference_count; i++)
        index_add(&known->symbols, embed_string(table, table->references[i].symbol), NULL);
}

static void learn_other_output(struct vocabulary *known, const struct other_output *output)
{
    learn_table(known, &output->table);
    index_add(&known->compartments, output->name, NULL);
    for (uint32_t i = 0; i < output->table.compartment_count; i++) {
        const char *local = embed_compartment_name(&output->table, i);
        index_add(&known->compartments, local, NULL);
        if (*local)
            index_add(&known->compartments, policy_format("%s:%s", output->name, local), NULL);
    }
}

static void learn_object(struct vocabulary *known, const struct object *object)
{
    bool is_libc = strcmp(object->parts.items[0].compartment->name, POLICY_LIBC) == 0;
    for (size_t i = 0; i < POLICY_OBJECT_SPELLINGS; i++) {
        index_add(&known->objects, policy_object_spelling(&object->facts, i), NULL);
        if (!is_libc)
            index_add(&known->groupable, policy_object_spelling(&object->facts, i), NULL);
    }
    list_each (name, &object->elf.needed)
        index_add(&known->needed, *name, NULL);
    list_each (part, &object->parts) {
        index_add(&known->compartments, part->name.full, NULL);
        index_add(&known->compartments, part->name.local, NULL);
        if (part != object->parts.items)
            index_add(&known->groupable, part->own_name, NULL);
    }

    list_each (symbol, &object->elf.dynamic_symbols)
        index_add(&known->symbols, symbol->name, NULL);
    list_each (symbol, &object->elf.named)
        if (!symbol->dynamic)
            index_add(&known->symbols, symbol->name, NULL);
    learn_table(known, &object->elf.embedded);
}

static struct vocabulary learn_program(const struct model *model)
{
    struct vocabulary known = {0};
    list_each (object, &model->objects)
        learn_object(&known, *object);
    list_each (output, &model->other_outputs)
        learn_other_output(&known, output);
    index_sort(&known.placed);
    index_sort(&known.unmatched);
    index_sort(&known.objects);
    index_sort(&known.groupable);
    index_sort(&known.needed);
    index_sort(&known.compartments);
    index_sort(&known.symbols);
    return known;
}

static bool matches_syscall(const struct policy_table *table, const struct policy_pattern *pattern)
{
    char unlisted[SYSCALL_NAME_BYTES];
    for (int number = 0; number < 2 * (int)known_syscall_count; number++)
        if (policy_pattern_matches(table, pattern, syscall_name(number, unlisted)))
            return true;
    /* A number may be that of a call which has a name by now. */
    return text_after(policy_string(table, pattern->glob), "syscall_");
}

static bool has_missed(const struct embed_view *linked, const char *compartment, const char *glob,
                       bool is_symbols, const struct vocabulary *known)
{
    struct matches rows = index_find(&known->unmatched, glob);
    list_each (entry, &rows) {
        const struct embed_unmatched *row = entry->thing;
        if ((uintptr_t)row - (uintptr_t)linked->unmatched < linked->unmatched_count * sizeof *row &&
            !row->is_symbols == !is_symbols &&
            strcmp(embed_compartment_name(linked, row->compartment), compartment) == 0)
            return true;
    }
    return false;
}

/* One policy may serve all the links of a build, so a match in any of them will do. */
static const char *why_not_placed(const struct policy_table *table,
                                  const struct policy_pattern *pattern,
                                  const struct vocabulary *known)
{
    const char *name = policy_string(table, policy_compartments(table)[pattern->owner].name);
    struct matches links = index_find(&known->placed, name);
    list_each (link, &links)
        if (!has_missed(link->thing, name, policy_string(table, pattern->glob),
                        pattern->list == POLICY_SYMBOLS, known))
            return NULL;
    return links.count ? "matches nothing that was linked into the objects here; --with adds the "
                         "build's other outputs"
                       : "matches nothing: it takes effect in cloison-ld, and no object here was "
                         "linked with this compartment; --with adds the build's other outputs";
}

/* For OBJECT+0xADDRESS. */
static bool names_loaded_object(const char *glob, const struct vocabulary *known)
{
    char *object = policy_format("%.*s", (int)(strstr(glob, "+0x") - glob), glob);
    struct matches all = index_find_prefix(&known->objects, "");
    bool is_loaded = false;
    list_each (each, &all)
        is_loaded |= policy_glob_match(object, each->name);
    free(object);
    return is_loaded;
}

/* Why a pattern has no effect on this program, or NULL. */
static const char *why_in_vain(const struct policy_table *table,
                               const struct policy_pattern *pattern, const struct vocabulary *known)
{
    switch (pattern->list) {
    case POLICY_FILES:
    case POLICY_SYMBOLS:
        return why_not_placed(table, pattern, known);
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
    case POLICY_FRAMES:
    case POLICY_VARIABLES:
        if (strstr(policy_string(table, pattern->glob), "+0x"))
            return names_loaded_object(policy_string(table, pattern->glob), known)
                       ? NULL
                       : "matches nothing among the objects loaded at start";
        return matches_any(table, pattern, &known->symbols) ? NULL
                                                            : "matches nothing among the symbols";
    case POLICY_SYSCALL_NAMES:
        return matches_syscall(table, pattern) ? NULL : "matches nothing among the system calls";
    default:
        return NULL;
    }
}

/* A compartment that is declared with no pattern protects whichever compartment has its name. */
static void find_protected_nothing(struct model *model, const struct vocabulary *known)
{
    const struct policy_table *table = model->policy;
    for (uint32_t i = 0; i < table->compartments.count; i++) {
        const struct policy_compartment *declared = &policy_compartments(table)[i];
        const char *name = policy_string(table, declared->name);
        if (policy_must_match(declared) && !index_find(&known->compartments, name).count)
            list_add(&model->warnings,
                     {"unmatched",
                      policy_format("%s: \"%s\" protects nothing among the objects loaded at start",
                                    describe_place(model, table, declared->place), name),
                      name});
    }
}

/* For a compartment's name, or an address in the object of that name. */
static bool is_optional(const struct policy_table *table, const char *glob)
{
    const char *address = strstr(glob, "+0x");
    char *name =
        policy_format("%.*s", (int)(address ? (size_t)(address - glob) : strlen(glob)), glob);
    bool is = policy_declares(table, (struct policy_name){name, NULL}, POLICY_OPTIONAL);
    free(name);
    return is;
}

static bool has_optional_rule(const struct policy_table *table, const char *subject)
{
    for (uint32_t i = 0; i < table->rules.count; i++) {
        const struct policy_rule *rule = &policy_rules(table)[i];
        if ((rule->flags & POLICY_MAY_MISS) &&
            strcmp(policy_string(table, policy_patterns(table)[rule->subject].glob), subject) == 0)
            return true;
    }
    return false;
}

/* A rule may name a compartment that is allowed to be missing, or be for one that is. */
static bool may_be_missing(const struct policy_table *table, const struct policy_pattern *pattern,
                           const struct vocabulary *known)
{
    if (policy_list_is_of_compartment(pattern->list))
        return policy_has(&policy_compartments(table)[pattern->owner], POLICY_OPTIONAL);
    const struct policy_pattern *subject =
        &policy_patterns(table)[policy_rules(table)[pattern->owner].subject];
    return is_optional(table, policy_string(table, pattern->glob)) ||
           (pattern->list != POLICY_SYSCALL_NAMES &&
            (is_optional(table, policy_string(table, subject->glob)) ||
             has_optional_rule(table, policy_string(table, subject->glob))) &&
            why_in_vain(table, subject, known));
}

/* Adds the findings to `reported`, and skips those that an earlier table has put there. */
static void review_patterns(struct model *model, const struct policy_table *table,
                            const struct vocabulary *known, struct index *reported)
{
    LIST(char *) findings = {0};
    for (uint32_t i = 0; table && i < table->patterns.count; i++) {
        const struct policy_pattern *pattern = &policy_patterns(table)[i];
        const char *glob = policy_string(table, pattern->glob);
        bool must_match =
            !pattern->is_derived && *glob != '@' && strcmp(glob, POLICY_UNLISTED) != 0;
        const char *why = must_match ? why_in_vain(table, pattern, known) : NULL;
        if (!why || may_be_missing(table, pattern, known))
            continue;
        char *finding = policy_format("\"%s\" %s", glob, why);
        if (index_find(reported, finding).count)
            continue;
        list_add(&findings, finding);
        const char *place = describe_place(model, table, pattern->place);
        list_add(&model->warnings, {"unmatched", policy_format("%s: %s", place, finding), glob});
    }
    list_each (finding, &findings)
        index_add(reported, *finding, NULL);
    index_sort(reported);
    free(findings.items);
}

void find_unmatched(struct model *model)
{
    bool has_patterns = model->policy->patterns.count || model->policy->compartments.count;
    list_each (object, &model->objects)
        has_patterns |= (*object)->embedded_policy != NULL;
    if (!has_patterns)
        return;
    struct vocabulary known = learn_program(model);
    /* Several objects of a build embed the same policy. */
    struct index reported = {0};
    find_protected_nothing(model, &known);
    review_patterns(model, model->policy, &known, &reported);
    list_each (object, &model->objects)
        review_patterns(model, (*object)->embedded_policy, &known, &reported);
}
