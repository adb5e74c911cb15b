#include "rtld/core/open_gates.h"

#include "rtld/core/code.h"
#include "rtld/core/lock.h"
#include "rtld/core/rights.h"

const struct object *open_gates_passing;
static bool has_given_up;
/* Some object has changed what a passing function calls; and its gates have been closed since. */
static bool is_new_changed, has_closed_passing;

static bool is_granted(const struct compartment *compartment, const struct object *object,
                       const char *class_name)
{
    struct policy_target any = {.class_name = class_name, .is_function = true};
    return !compartment->is_learned && !(compartment->is_group && object_policy(object)) &&
           !policy_acl_denial(session_policy(session), compartment_name(compartment), &any) &&
           !policy_acl_denial(object_policy(object), compartment_name(compartment), &any);
}

void open_gates_note_grants(struct compartment *compartment, const struct object *object,
                            bool is_new)
{
    /* Without keys, only a crossing engages the system-call filter, and a lock may need that. */
    if ((compartment->word.tag & TAG_IS_UNCHECKED) || (compartment->is_filtered && !keys_are_on))
        return;
    uint32_t bits = (is_granted(compartment, object, "@memory") ? TAG_MAY_CALL_MEMORY : 0) |
                    (is_granted(compartment, object, "@strings") ? TAG_MAY_CALL_STRINGS : 0) |
                    (is_granted(compartment, object, "@math") ? TAG_MAY_CALL_MATH : 0) |
                    (is_granted(compartment, object, "@threads") ? TAG_MAY_CALL_THREADS : 0);
    if (keys_are_on && (bits & TAG_MAY_CALL_MEMORY) && (bits & TAG_MAY_CALL_STRINGS) &&
        is_granted(compartment, object, "@exceptions"))
        bits |= TAG_MAY_CALL_PASSING;
    if (is_new)
        compartment->word.tag |= bits;
    else if (compartment->word.tag & TAG_GRANT_BITS & ~bits)
        open_gates_give_up();
}

bool open_gates_suit(const struct compartment *compartment)
{
    return !has_given_up && compartments_allow_quick_path() && !compartment->has_boundary &&
           (compartment == libc_compartment() || compartment->is_language_runtime) &&
           (compartment->word.tag & TAG_IS_UNCHECKED) && compartment->serves == keys_are_on;
}

static bool only_light_are_open(void)
{
    return keys_are_on || session->heap != HEAP_OF_LIBC;
}

static bool lets_calls_pass(const struct object *object)
{
    return object == open_gates_passing && !is_new_changed;
}

bool open_gates_take(struct object *object)
{
    bool is_planned = object->plan.flags & PLAN_HAS_OPEN_GATES;
    object->has_open_gates = is_planned && open_gates_suit(object_compartment(object, 0));
    bool changes_new = object->plan.flags & PLAN_CHANGES_NEW;
    if (changes_new && object->has_open_gates && !open_gates_passing && only_light_are_open())
        open_gates_passing = object;
    else
        is_new_changed |= changes_new;
    if (object->plan.flags & PLAN_HAS_KEYED_TESTS)
        return !is_planned || (object->has_open_gates && (!changes_new || lets_calls_pass(object)));
    return !is_planned || (object->has_open_gates && !only_light_are_open());
}

/* rtld/heap/uncrossed.h */
static bool serves_uncrossed(const struct object *object, uint32_t function)
{
    return session->heap == HEAP_QUARANTINE && (function == object->plan.known[KNOWN_MALLOC] ||
                                                function == object->plan.known[KNOWN_FREE]);
}

/* The bits of a tag that the gate lets through. `granted` are those that it has in the plan. */
static uint32_t open_to(const struct object *object, uint32_t function, uintptr_t body,
                        uint32_t granted)
{
    const struct gate_record *gate = gate_record_of(body);
    bool is_libcs = gate_compartment(body) == libc_compartment();
    granted &= lets_calls_pass(object) ? ~0U : ~TAG_MAY_CALL_PASSING;
    /* A heap alone need not see a function that has no state and hands out no block. */
    bool leaves_heap_alone =
        is_libcs && !gate_callbacks(gate) &&
        (gate->traits == GATE_KEEPS_RIGHTS || serves_uncrossed(object, function));
    return gate->hook    ? 0
           : keys_are_on ? gate_open_with_keys(gate, is_libcs, granted)
           : !only_light_are_open() || (gate->oddities & GATE_IS_LIGHT) ? TAG_IS_UNCHECKED | granted
           : leaves_heap_alone                                          ? TAG_IS_UNCHECKED
                               : granted & TAG_MAY_CALL_PASSING;
}

void open_gates_write_tests(const struct object *object, uint8_t *gates)
{
    object_each_row (gate, object, PLAN_GATES, struct plan_gate) {
        uint32_t stub = gate->stub;
        uintptr_t body = object->gates + stub + GATE_BODY;
        uint32_t granted = gate_open_to(gates + stub) & TAG_GRANT_BITS;
        gate_set_test(gates + stub,
                      object->has_open_gates ? open_to(object, gate->function, body, granted) : 0,
                      gate_compartment(body)->word.tag);
    }
}

void open_gates_forget(struct object *object)
{
    open_gates_passing = object == open_gates_passing ? NULL : open_gates_passing;
    if (!object->has_open_gates)
        return;
    uint64_t mask = runtime_lock();
    object->has_open_gates = false;
    runtime_unlock(mask);
}

static void close_gates(struct object *object)
{
    uint8_t *copy = code_copy(object->gates, object->plan.gates_size);
    object->has_open_gates = open_gates_suit(object_compartment(object, 0));
    has_closed_passing |= object == open_gates_passing && is_new_changed;
    open_gates_write_tests(object, copy);
    code_replace(object->gates, copy, object->plan.gates_size, 0);
}

static bool must_close(const struct object *object)
{
    return object->size && object->has_open_gates &&
           (!open_gates_suit(object_compartment(object, 0)) ||
            (object == open_gates_passing && is_new_changed && !has_closed_passing));
}

void open_gates_review(void)
{
    for (struct object *object = objects_first(); object; object = object->next) {
        if (!must_close(object))
            continue;
        uint64_t mask = runtime_lock();
        if (must_close(object))
            close_gates(object);
        runtime_unlock(mask);
    }
}

void open_gates_give_up(void)
{
    if (!__atomic_exchange_n(&has_given_up, true, __ATOMIC_SEQ_CST))
        open_gates_review();
}
