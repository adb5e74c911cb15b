#include "rtld/core/access.h"

#include <string.h>

#include "libc-hooks/hooks.h"
#include "libc-hooks/signals.h"
#include "policy/builtin.h"
#include "rtld/core/object.h"
#include "rtld/core/violation.h"
#include "rtld/keys/own_copies.h"
#include "rtld/runtime.h"
#include "trampolines/memo.h"

#define MOST_ALIASES 32

static struct party party_of_part(const struct object *object, uint32_t part)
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
struct party access_party(const struct compartment *caller, uintptr_t pc)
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

static struct party caller_of(const struct call *call)
{
    return access_party(call->caller, call->registers->saved.return_address);
}

static struct policy_decision decide(struct party subject, const struct policy_target *target,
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

static struct policy_target function_of(const struct call *call, const char **names)
{
    const struct object *object = call->object;
    const struct plan_gate *gate = object_gate_at(object, call->body);
    size_t count = gate->name_count < MOST_ALIASES ? gate->name_count : MOST_ALIASES;
    for (size_t i = 0; i < count; i++)
        names[i] =
            object_string(object, object_table(object, PLAN_NAMES, uint32_t)[gate->first_name + i]);
    uint32_t part = (uint32_t)(gate_part_of(call->body) - object->links->parts);
    return (struct policy_target){.names = names,
                                  .name_count = count,
                                  .compartment = party_of_part(object, part).name,
                                  .object = &object->facts,
                                  .is_function = true};
}

static void deny_call(const struct call *call, const char *callee, struct policy_decision decision)
{
    char label[LABEL_BYTES];
    violation_deny(&(struct denial){
        DENIED_FUNCTION, object_function_name(call->object, call->body), call->caller->name, callee,
        decision.table, decision.rule,
        .label = object_function_label(call->object, call->body, label, sizeof label)});
}

/*
 * The loader, and parts of the C runtime, run in the compartment that needs them, and what they
 * call is not its doing. But a function that they have called may pass their return address on by a
 * tail call. The loader is known to call only certain functions; libc so calls only a coroutine's
 * first.
 */
static bool is_runtimes_own_call(const struct call *call)
{
    uintptr_t from = call->registers->saved.return_address;
    if (from == trampolines.landing || from == coroutine_return_address)
        return false;
    if (runtime_holds(from))
        return true;
    if (call->caller == libc_compartment() || compartment_at(from) != libc_compartment())
        return false;
    return object_at(from) != object_loader() ||
           (gate_record_of(call->body)->traits & GATE_LOADER_CALLS);
}

static __attribute__((noinline)) bool judge_call(const struct call *call,
                                                 const struct compartment *callee, uint64_t key)
{
    const char *names[MOST_ALIASES];
    struct policy_target target = function_of(call, names);
    struct policy_decision decision = decide(caller_of(call), &target, call->object);
    if (decision.verdict == POLICY_DENIED && is_runtimes_own_call(call))
        return true;
    if (decision.verdict == POLICY_DENIED)
        deny_call(call, callee->name, decision);
    bool crosses = decision.verdict != POLICY_RUNS_IN_CALLER;
    /* The general path must see a destructor that the C library calls (rtld/keys/destructors.h). */
    bool is_repeatable = !gate_record_of(call->body)->callbacks &&
                         !(callee->serves && call->caller == libc_compartment());
    if (is_repeatable && (!call->caller->is_group || !call->caller->has_embedded_policy))
        __atomic_store_n(verdict_slot(key), key | (crosses ? VERDICT_CROSSES : 0),
                         __ATOMIC_RELAXED);
    return crosses;
}

bool access_check_call(const struct call *call, const struct compartment *callee)
{
    uint64_t key = verdict_key(call->caller->word.id, call->body);
    uint64_t verdict = __atomic_load_n(verdict_slot(key), __ATOMIC_RELAXED);
    return (verdict ^ key) <= VERDICT_CROSSES ? verdict != key : judge_call(call, callee, key);
}

static void check_callback(const struct call *call, uintptr_t function)
{
    struct call handed = *call;
    handed.object = object_at(function);
    uintptr_t stub = handed.object ? object_stub_of(handed.object, function) : 0;
    if (!stub || own_copy_to_call(call->caller, stub + GATE_BODY, 0))
        return;
    handed.body = stub + GATE_BODY;
    const struct compartment *owner =
        compartment_of((union compartment_word){gate_part_of(handed.body)->compartment});
    if (owner != call->caller && (call->caller->is_restricted || owner->has_exports))
        access_check_call(&handed, owner);
}

void access_check_callbacks(const struct call *call, unsigned callbacks)
{
    const uintptr_t *arguments = call->registers->arguments;
    uintptr_t action = callbacks & CALLBACK_IN_ACTION ? arguments[1] : 0;
    for (size_t i = 0; i < COUNT_OF(call->registers->arguments); i++) {
        uintptr_t function = i == 1 && action ? *(const uintptr_t *)action : arguments[i];
        /* A library may put back a handler that it found. */
        bool is_restoring = (callbacks & CALLBACK_IS_HANDLER) && signals_was_handler(function);
        if ((callbacks >> i & 1) && !is_restoring)
            check_callback(call, function);
    }
}

void access_require_grant(const struct call *call)
{
    const char *names[MOST_ALIASES];
    struct policy_target target = function_of(call, names);
    struct party subject = caller_of(call);
    if (!policy_grants_explicitly(session_policy(session), subject.name, &target) &&
        !policy_grants_explicitly(object_policy(subject.object), subject.name, &target))
        deny_call(call, target.compartment.full, (struct policy_decision){0});
}

static const struct plan_variable *find_variable(const struct object *object, const char *name)
{
    return object_named(object, PLAN_EXPORTED_VARIABLES, name);
}

struct compartment *access_definer_of(const char *name)
{
    for (const struct object *object = objects_first(); object; object = object->next) {
        const struct plan_variable *variable = object->size ? find_variable(object, name) : NULL;
        if (variable)
            return object_compartment(object, variable->part);
    }
    return NULL;
}

static void judge_variable(struct party subject, const struct object *definer, uint32_t part,
                           const char *const *names, size_t name_count)
{
    struct policy_target target = {.names = names,
                                   .name_count = name_count,
                                   .compartment = party_of_part(definer, part).name,
                                   .object = &definer->facts};
    struct policy_decision decision = decide(subject, &target, definer);
    if (decision.verdict == POLICY_DENIED)
        violation_deny(&(struct denial){DENIED_VARIABLE, name_count ? names[0] : "",
                                        subject.name.full, target.compartment.full, decision.table,
                                        decision.rule, .label = "unnamed data"});
}

static size_t gather_aliases(const struct object *object, const struct plan_variable *variable,
                             const char **names)
{
    const struct plan_variable *all =
        object_table(object, PLAN_EXPORTED_VARIABLES, struct plan_variable);
    size_t count = 0;
    names[count++] = object_string(object, variable->name);
    for (uint32_t i = 0; i < object_count(object, PLAN_EXPORTED_VARIABLES); i++)
        if (all[i].address == variable->address && variable->address != PLAN_NOWHERE &&
            count < MOST_ALIASES)
            names[count++] = object_string(object, all[i].name);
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
            judge_variable(subject, definer, variable->part, names,
                           gather_aliases(definer, variable, names));
    }
}

void access_check_imports(const struct object *object)
{
    const struct plan_import *imports =
        object_table(object, PLAN_IMPORTED_VARIABLES, struct plan_import);
    for (uint32_t i = 0; i < object_count(object, PLAN_IMPORTED_VARIABLES); i++) {
        const struct compartment *importer = object_compartment(object, imports[i].part);
        if (!importer->is_restricted)
            continue;
        struct party subject = party_of_part(object, imports[i].part);
        const char *name = object_string(object, imports[i].name);
        if (imports[i].owner == PLAN_NOWHERE)
            check_variable(importer, subject, name);
        else if (object_compartment(object, imports[i].owner) != importer)
            judge_variable(subject, object, imports[i].owner, &name, *name != '\0');
    }
}

void access_check_lookup(const struct call *call, const char *name)
{
    if (call->caller->is_restricted && name)
        check_variable(call->caller, caller_of(call), name);
}
