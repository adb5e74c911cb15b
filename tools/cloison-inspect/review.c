/*
 * Finds the parts of a well-formed policy that have no effect, and what `cloison run` would refuse.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "base/sys.h"
#include "policy/builtin.h"
#include "policy/files/memory.h"
#include "policy/overview.h"
#include "policy/shares.h"
#include "policy/slips.h"
#include "tools/cloison-inspect/model.h"
#include "tools/lib/has_keys.h"

const char *describe_place(const struct model *model, const struct policy_table *table,
                           struct policy_place place)
{
    if (table == policy_builtin())
        return "the built-in policy";
    const char *file = policy_string(table, place.file);
    return table == model->policy ? policy_format("%s:%u:%u", file, place.line, place.column)
                                  : policy_format("the policy embedded in %s", file);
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
        find_exposures(model, table);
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
    review_builds(model);
    find_unprotected(model);
    find_denied_start(model);
    find_slips(model);
    find_deputies(model);
    review_cages(model);
    find_unmatched(model);
}
