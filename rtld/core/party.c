#include "rtld/core/party.h"

#include "policy/builtin.h"
#include "rtld/core/process.h"

struct party party_of_part(const struct object *object, uint32_t part)
{
    const struct plan_part *parts = object_table(object, PLAN_PARTS, struct plan_part);
    const struct compartment *compartment = object_compartment(object, part);
    const char *local = object_policy(object)   ? object_string(object, parts[part].name)
                        : compartment->is_group ? NULL
                                                : compartment->local_name;
    return (struct party){object, compartment, {compartment->name, local}};
}

static bool find_member(const struct object *object, const struct compartment *group,
                        struct party *member)
{
    for (uint32_t i = 0; object && i < object_count(object, PLAN_PARTS); i++) {
        if (object_compartment(object, i) == group) {
            *member = party_of_part(object, i);
            return true;
        }
    }
    return false;
}

/* A tail call does not show which member of a group made it. One with a policy is then assumed. */
struct party party_of_compartment(const struct compartment *caller, uintptr_t pc)
{
    struct party party = {caller->object, caller, {caller->name, caller->local_name}};
    if (!caller->is_group || !caller->has_embedded_policy ||
        find_member(object_at(pc), caller, &party))
        return party;
    for (const struct object *object = objects_first(); object; object = object->next)
        if (object->size && object_policy(object) && find_member(object, caller, &party))
            break;
    return party;
}

struct party party_of_call(const struct call *call)
{
    return party_of_compartment(call->caller, call->registers->saved.return_address);
}

const char *party_planned_class(const struct object *object, uint32_t address)
{
    const struct plan_class *row =
        object_row(object, PLAN_CLASSES, struct plan_class, object->base + address);
    return row && row->address == address ? policy_string(policy_builtin(), row->name) : NULL;
}

struct policy_decision party_decide(struct party subject, const struct policy_target *target,
                                    const struct object *definer)
{
    struct policy_set set = {policy_builtin(), session_policy(session),
                             object_policy(subject.object)};
    struct policy_decision decision =
        policy_decide(&set, subject.name, target, subject.object == definer);
    if (subject.compartment->is_learned && !decision.rule)
        decision.verdict = POLICY_DENIED;
    return decision;
}
