/*
 * Finds the parts of a well-formed policy that have no effect, and what `cloison run` would refuse.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "base/sys.h"
#include "base/syscalls.h"
#include "policy/builtin.h"
#include "policy/files/exposure.h"
#include "policy/files/memory.h"
#include "policy/glob.h"
#include "policy/shares.h"
#include "policy/slips.h"
#include "tools/cloison-inspect/index.h"
#include "tools/cloison-inspect/model.h"

/* Everything in the program that a pattern could match. */
struct vocabulary {
    struct index objects, groupable, needed, compartments, symbols;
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
    const struct embed_view *embedded = &object->elf.embedded;
    for (size_t i = 0; i < embedded->function_count; i++)
        index_add(&known->symbols, embed_string(embedded, embedded->functions[i].name), NULL);
    for (size_t i = 0; i < embedded->reference_count; i++)
        index_add(&known->symbols, embed_string(embedded, embedded->references[i].symbol), NULL);
}

static struct vocabulary learn_program(const struct model *model)
{
    struct vocabulary known = {0};
    list_each (object, &model->objects)
        learn_object(&known, *object);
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

/* Why a pattern has no effect on this program, or NULL. */
static const char *why_in_vain(const struct policy_table *table,
                               const struct policy_pattern *pattern, const struct vocabulary *known)
{
    switch (pattern->list) {
    case POLICY_FILES:
    case POLICY_SYMBOLS:
        return index_find(&known->compartments,
                          policy_string(table, policy_compartments(table)[pattern->owner].name))
                       .count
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

static void find_unmatched(struct model *model)
{
    const struct policy_table *table = model->policy;
    if (!table->patterns.count && !table->compartments.count)
        return;
    struct vocabulary known = learn_program(model);
    find_protected_nothing(model, &known);
    for (uint32_t i = 0; i < table->patterns.count; i++) {
        const struct policy_pattern *pattern = &policy_patterns(table)[i];
        const char *glob = policy_string(table, pattern->glob);
        bool is_optional = policy_list_is_of_compartment(pattern->list) &&
                           policy_has(&policy_compartments(table)[pattern->owner], POLICY_OPTIONAL);
        bool must_match = !pattern->is_derived && *glob != '@' &&
                          strcmp(glob, POLICY_UNLISTED) != 0 && !is_optional;
        const char *why = must_match ? why_in_vain(table, pattern, &known) : NULL;
        if (why)
            list_add(&model->warnings,
                     {"unmatched",
                      policy_format("%s: \"%s\" %s", describe_place(model, table, pattern->place),
                                    glob, why),
                      glob});
    }
}

static void find_slips(struct model *model)
{
    LIST(struct policy_candidate) candidates = {0};
    list_each (object, &model->objects)
        list_each (part, &(*object)->parts) {
            const struct compartment *compartment = part->compartment;
            list_add(&candidates, {&(*object)->facts, part->name,
                                   compartment->is_confined || compartment->is_private});
        }
    char message[POLICY_SLIP_BYTES];
    if (policy_find_slip((struct policy_table *)model->policy, candidates.items, candidates.count,
                         message))
        list_add(&model->errors, {.kind = "near-miss", .message = policy_format("%s", message)});
}

/* A callback is no import, so only the policy's own exposures show those. */
static void find_deputies(struct model *model)
{
    list_each (import, &model->imports) {
        const struct compartment *caller = import->from->compartment,
                                 *callee = import->to->compartment;
        bool keeps_rights =
            !callee->is_confined && (callee->is_private || import->to->object->facts.is_program ||
                                     import->to->object == import->from->object);
        if (caller->is_confined && keeps_rights && import->is_function &&
            import->decision.verdict == POLICY_ALLOWED)
            list_add(&model->exposures,
                     {.kind = "deputy",
                      .message = policy_format("%s may call %s, which runs with the rights of %s "
                                               "on whatever pointers it is handed",
                                               caller->name, symbol_label(import), callee->name)});
    }
}

struct reviewed {
    struct model *model;
    const struct policy_table *table;
};

static void add_exposure(const struct policy_rule *rule, char *text, void *argument)
{
    const struct reviewed *reviewed = argument;
    list_add(&reviewed->model->exposures,
             {.kind = "exposure",
              .message = policy_format(
                  "%s: %s", describe_place(reviewed->model, reviewed->table, rule->place), text)});
    free(text);
}

static void review_protections(struct model *model, const struct policy_table *table)
{
    struct policy_place place;
    const char *key = policy_first_protection(table, &place);
    if (!key)
        return;
    if (strcmp(key, "shares") != 0 && !sys_has_protection_keys())
        list_add(
            &model->warnings,
            {.kind = "refused",
             .message = policy_format(
                 "%s: cloison run refuses this policy here, because \"%s\" needs protection keys",
                 describe_place(model, table, place), key)});
    bool isolates = policy_uses(table, POLICY_CONFINED) || policy_uses(table, POLICY_PRIVATE);
    list_each (compartment, &model->compartments)
        isolates |= (*compartment)->is_confined || (*compartment)->is_private;
    if (isolates)
        policy_each_exposure(table, add_exposure, &(struct reviewed){model, table});
}

static bool is_privileged(const char *path)
{
    struct stat file = {0};
    stat(path, &file);
    return (file.st_mode & S_ISUID) || ((file.st_mode & S_ISGID) && (file.st_mode & S_IXGRP)) ||
           getxattr(path, "security.capability", NULL, 0) > 0;
}

/* The runtime is not loaded into these programs. */
static void find_unprotected(struct model *model)
{
    const char *path = model->program;
    if (model->is_static && model->compartments.items[0]->restricted)
        list_add(&model->errors,
                 {.kind = "static",
                  .message = policy_format("%s is statically linked, so its ACL cannot be enforced",
                                           path)});
    else if (model->is_static)
        list_add(
            &model->warnings,
            {.kind = "static",
             .message = policy_format("%s is statically linked, so it is one compartment", path)});
    else if (is_privileged(path))
        list_add(&model->warnings, {.kind = "privileged",
                                    .message = policy_format(
                                        "%s is set-uid, set-gid or has file capabilities: cloison "
                                        "run refuses it for any user who would gain by that",
                                        path)});
}

/*
 * Finds denials of the calls that start a program. They are not imports, but every run makes them.
 */
static void find_denied_start(struct model *model)
{
    struct policy_set set = {.builtin = policy_builtin(), .user = model->policy};
    list_each (object, &model->objects) {
        const struct part *part = (*object)->parts.items;
        if (!(*object)->elf.initializers.count || strcmp(part->name.full, POLICY_LIBC) == 0)
            continue;
        struct policy_target target = {
            .compartment = part->name, .object = &(*object)->facts, .is_function = true};
        struct policy_decision decision =
            policy_decide(&set, (struct policy_name){POLICY_LIBC, NULL}, &target, false);
        if (decision.verdict != POLICY_DENIED)
            continue;
        list_add(
            &model->warnings,
            {.kind = "start-up",
             .message = policy_format(
                 "%s: this rule restricts " POLICY_LIBC
                 ", which must call the start-up code of %s; grant it x on that compartment",
                 describe_place(model, decision.table, decision.rule->place), part->name.full)});
    }
}

static void find_refused_on_cheri(struct model *model)
{
    struct policy_place place;
    const char *key = policy_first_protection(model->policy, &place);
    if (key)
        list_add(&model->errors,
                 {.kind = "refused",
                  .message = policy_format("%s: \"%s\" cannot be enforced on a CHERI target",
                                           describe_place(model, model->policy, place), key)});
    list_each (compartment, &model->compartments)
        if ((*compartment)->native_stack_reason)
            list_add(&model->errors,
                     {.kind = "refused",
                      .message = policy_format(
                          "%s needs the thread's native stack, which the CHERI targets lack",
                          (*compartment)->name)});
}

void review_policies(struct model *model)
{
    if (model->is_pure_capability) {
        find_refused_on_cheri(model);
        find_unmatched(model);
        return;
    }
    review_protections(model, model->policy);
    list_each (object, &model->objects)
        review_protections(model, (*object)->embedded_policy);
    if (!model->program)
        return;
    find_unprotected(model);
    find_denied_start(model);
    find_slips(model);
    find_deputies(model);
    find_unmatched(model);
}
