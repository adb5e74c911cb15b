#include "trampolines/access.h"

#include <string.h>

#include "rtld/core/open_gates.h"
#include "rtld/core/process.h"
#include "rtld/core/rights.h"
#include "rtld/core/violation.h"
#include "rtld/keys/cage_calls.h"
#include "rtld/keys/destructors.h"
#include "rtld/keys/entry.h"
#include "rtld/keys/own_copies.h"
#include "trampolines/memo.h"

uintptr_t coroutine_return_address;
static bool has_lent_destructors;
static uintptr_t displaced_handlers[2 * SIGNAL_COUNT];

static bool was_handler(uintptr_t function)
{
    for (size_t i = 0; i < COUNT_OF(displaced_handlers); i++)
        if (displaced_handlers[i] == function)
            return true;
    return false;
}

void access_note_displaced_handler(uintptr_t handler)
{
    static size_t count;
    if (!was_handler(handler))
        displaced_handlers[count++ % COUNT_OF(displaced_handlers)] = handler;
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
        DENIED_FUNCTION, object_function_label(call->object, call->body, label, sizeof label),
        call->caller->name, callee, decision.table, decision.rule, .label = NULL});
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
    if (from == trampolines.landing || from == coroutine_return_address || caged_runner())
        return false;
    /* Confined code can push any return address. */
    if (keys_are_on && confined_holder() && !gate_compartment(call->body)->serves &&
        !(gate_record_of(call->body)->traits & GATE_LOADER_CALLS))
        return false;
    if (runtime_holds(from))
        return true;
    if (call->caller == libc_compartment() || compartment_at(from) != libc_compartment())
        return false;
    return object_at(from) != object_loader() ||
           (gate_record_of(call->body)->traits & GATE_LOADER_CALLS);
}

static bool is_light(const struct call *call, const struct compartment *callee)
{
    if (keys_are_on)
        memo_loader = (struct span){object_loader()->base, object_loader()->size};
    return (gate_record_of(call->body)->oddities & GATE_IS_LIGHT) && open_gates_suit(callee);
}

static __attribute__((noinline)) bool judge_call(const struct call *call,
                                                 const struct compartment *callee, uint64_t key)
{
    if (call->caller->is_restricted && is_runtimes_own_call(call))
        return !is_light(call, callee);
    const char *names[MOST_ALIASES];
    struct policy_target target = function_of(call, names);
    char address[LABEL_BYTES];
    const struct object *object = call->object;
    uint32_t function = object_gate_at(object, call->body)->function;
    if (object_spell(object, object->base + function, address, sizeof address))
        target.address = address;
    target.class_name = party_planned_class(object, function);
    struct policy_decision decision = party_decide(party_of_call(call), &target, call->object);
    if (decision.verdict == POLICY_DENIED && is_runtimes_own_call(call))
        return true;
    if (decision.verdict == POLICY_DENIED)
        deny_call(call, callee->name, decision);
    bool crosses = decision.verdict != POLICY_RUNS_IN_CALLER && !is_light(call, callee);
    /* The general path must see a destructor that the C library calls (rtld/keys/destructors.h). */
    bool is_repeatable = call->caller != libc_compartment() ||
                         !(callee->serves || (callee->borrows_rights && has_lent_destructors));
    if (is_repeatable && (!call->caller->is_group || !call->caller->has_embedded_policy))
        memo_set_verdict(key, key | (crosses ? VERDICT_CROSSES : 0));
    return crosses;
}

bool access_check_call(const struct call *call, const struct compartment *callee)
{
    const struct gate_record *gate = gate_record_of(call->body);
    /* Each callback must be checked, so the assembly must not find such a function's verdict. */
    uint64_t key = verdict_key(call->caller->word.id, call->body) |
                   (gate_callbacks(gate) ? VERDICT_IS_FOR_C : 0);
    uint64_t verdict = memo_verdict(key);
    bool crosses = verdict ? verdict != key : judge_call(call, callee, key);
    if (crosses || !(gate->oddities & GATE_IS_LIGHT))
        return crosses;
    /* The allocator pushes a frame of its own, and a coroutine has no Trusted Stack for that. */
    if (keys_are_on && !(gate->traits & GATE_KEEPS_RIGHTS) && context_is_outside(context_current()))
        return true;
    /* Only a crossing lets a guarded role take the loader's locks (rtld/keys/exemptions.c). */
    return call->registers->arguments[0] - memo_loader.start < memo_loader.size;
}

/* The hooks that cannot be made to act for their caller. */
static bool suits_caged_caller(enum known_function hook)
{
    return hook == KNOWN_NONE || hook == KNOWN_SETJMP || hook == KNOWN_LONGJMP ||
           hook == KNOWN_LONGJMP_CHECKED || hook == KNOWN_EXIT || hook == KNOWN_SHARED_ALLOC ||
           hook == KNOWN_CURRENT || hook == KNOWN_SEAL || hook == KNOWN_UNSEAL ||
           hook == KNOWN_PTHREAD_CREATE || hook == KNOWN_DLSYM || hook == KNOWN_UNWIND_SET_IP;
}

bool access_check_caged_call(const struct call *call, const struct compartment *callee)
{
    uintptr_t from = call->registers->saved.return_address;
    enum known_function hook = gate_record_of(call->body)->hook;
    const char *checks = caged_checks_of(call);
    bool gains = caged_call_gains_rights(call, checks);
    bool always_stays = !gains && !hook && !checks;
    /* Other code runs in it too. What that calls with the same rights is not its doing. */
    if (gains || hook || from == trampolines.landing || compartment_at(from) == call->caller)
        gains &= access_check_call(call, callee);
    if (!suits_caged_caller(hook))
        violation_stop("policy forbids calling %s from %s, which is caged",
                       object_function_name(call->object, call->body), call->caller->name);
    uint64_t key = verdict_key_in_cage(call->caller->word.tag, from, call->body);
    if (always_stays)
        memo_set_verdict(key, key);
    return gains && (!checks || caged_check_arguments(call, checks));
}

static void check_callback(const struct call *call, uintptr_t function)
{
    struct call handed = {call->registers, gate_body_of(function), object_at(function),
                          call->caller};
    if (!handed.body || own_copy_to_call(call->caller, handed.body, 0))
        return;
    const struct compartment *owner = gate_compartment(handed.body);
    if (owner != call->caller && (call->caller->is_restricted || owner->has_exports))
        access_check_call(&handed, owner);
    /* Only a function with state, or the kernel, may call it later. */
    const struct gate_record *gate = gate_record_of(call->body);
    if (!keys_are_on || !confined_holder() || owner == call->caller ||
        ((gate->traits & GATE_KEEPS_RIGHTS) && !(gate->callbacks & CALLBACK_IS_HANDLER)))
        return;
    /* Then only a destructor's rights are known, and not if libc calls one of its own functions. */
    bool is_noted = gate->traits & GATE_TAKES_DESTRUCTOR;
    if ((gate->callbacks & CALLBACK_IS_DEFERRED) && owner->serves &&
        destructors_bind_free(function) == function &&
        (!is_noted || (owner == libc_compartment() && call->registers->arguments[1])))
        violation_forbid("%s to hand %s to %s: it would run with another's rights",
                         call->caller->name, object_function_name(handed.object, handed.body),
                         object_function_name(call->object, call->body));
    if (!keys_would_lend(handed.body, context_current()->role & ~1U))
        return;
    if (is_noted) {
        has_lent_destructors = true;
        memo_set_verdict(verdict_key(libc_compartment()->word.id, handed.body), 0);
    } else {
        violation_forbid("%s to hand %s to %s: %s would act for it with its own rights, and is "
                         "neither confined nor a \"deputy\"",
                         call->caller->name, object_function_name(handed.object, handed.body),
                         object_function_name(call->object, call->body), owner->name);
    }
}

void access_check_callbacks(const struct call *call, unsigned callbacks)
{
    uintptr_t *arguments = call->registers->arguments;
    uintptr_t action = callbacks & CALLBACK_IN_ACTION ? arguments[1] : 0;
    for (size_t i = 0; i < CALLBACK_ARGUMENT_COUNT; i++) {
        uintptr_t function = i == 1 && action ? *(const uintptr_t *)action : arguments[i];
        /* A library may put back a handler that it found. */
        bool is_restoring = (callbacks & CALLBACK_IS_HANDLER) && was_handler(function);
        if ((callbacks >> i & 1) && !is_restoring)
            check_callback(call, function);
        if ((callbacks >> i & 1) && (callbacks & CALLBACK_IS_DEFERRED))
            arguments[i] = destructors_bind_free(function);
    }
}

void access_require_grant(const struct call *call)
{
    const char *names[MOST_ALIASES];
    struct policy_target target = function_of(call, names);
    struct party subject = party_of_call(call);
    if (!policy_grants_explicitly(session_policy(session), subject.name, &target) &&
        !policy_grants_explicitly(object_policy(subject.object), subject.name, &target))
        deny_call(call, target.compartment.full, (struct policy_decision){0});
}
