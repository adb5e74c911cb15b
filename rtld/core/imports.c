#include "rtld/core/imports.h"

#include "rtld/core/violation.h"

static const struct plan_variable *find_variable(const struct object *object, const char *name)
{
    return object_named(object, PLAN_EXPORTED_VARIABLES, name);
}

struct compartment *imports_definer_of(const char *name)
{
    for (const struct object *object = objects_first(); object; object = object->next) {
        const struct plan_variable *variable = object->size ? find_variable(object, name) : NULL;
        if (variable)
            return object_compartment(object, variable->part);
    }
    return NULL;
}

static void judge_variable(struct party subject, const struct object *definer, uint32_t part,
                           uint32_t address, const char *const *names, size_t name_count)
{
    struct policy_target target = {.names = names,
                                   .name_count = name_count,
                                   .compartment = party_of_part(definer, part).name,
                                   .object = &definer->facts,
                                   .class_name = party_planned_class(definer, address)};
    struct policy_decision decision = party_decide(subject, &target, definer);
    if (decision.verdict == POLICY_DENIED)
        violation_deny(&(struct denial){DENIED_VARIABLE, name_count ? names[0] : "",
                                        subject.name.full, target.compartment.full, decision.table,
                                        decision.rule, .label = "unnamed data"});
}

static size_t gather_aliases(const struct object *object, const struct plan_variable *variable,
                             const char **names)
{
    size_t count = 0;
    names[count++] = object_string(object, variable->name);
    object_each_row (other, object, PLAN_EXPORTED_VARIABLES, struct plan_variable)
        if (other->address == variable->address && variable->address != PLAN_NOWHERE &&
            count < MOST_ALIASES)
            names[count++] = object_string(object, other->name);
    return count;
}

/* The loader does not say which definition it binds, so each one must be allowed. */
static void check_variable(const struct compartment *compartment, struct party subject,
                           const char *name)
{
    if (subject.object && find_variable(subject.object, name))
        return;
    const char *names[MOST_ALIASES];
    for (const struct object *definer = objects_first(); definer; definer = definer->next) {
        const struct plan_variable *variable = definer->size ? find_variable(definer, name) : NULL;
        if (variable && object_compartment(definer, variable->part) != compartment)
            judge_variable(subject, definer, variable->part, variable->address, names,
                           gather_aliases(definer, variable, names));
    }
}

void imports_check(const struct object *object)
{
    if (!compartments_have_rules())
        return;
    object_each_row (import, object, PLAN_IMPORTED_VARIABLES, struct plan_import) {
        const struct compartment *importer = object_compartment(object, import->part);
        if (!importer->is_restricted)
            continue;
        struct party subject = party_of_part(object, import->part);
        const char *name = object_string(object, import->name);
        if (import->owner == PLAN_NOWHERE)
            check_variable(importer, subject, name);
        else if (object_compartment(object, import->owner) != importer)
            judge_variable(subject, object, import->owner, PLAN_NOWHERE, &name, *name != '\0');
    }
}

void imports_check_lookup(const struct call *call, const char *name)
{
    if (call->caller->is_restricted && name)
        check_variable(call->caller, party_of_call(call), name);
}
