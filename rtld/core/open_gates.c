#include "rtld/core/open_gates.h"

#include "rtld/core/code.h"
#include "rtld/core/lock.h"
#include "rtld/core/rights.h"

static bool has_given_up;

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

bool open_gates_take(struct object *object)
{
    bool is_planned = object->plan.flags & PLAN_HAS_OPEN_GATES;
    object->has_open_gates = is_planned && open_gates_suit(object_compartment(object, 0));
    return !is_planned || (object->has_open_gates && !only_light_are_open());
}

/* The bit of a tag that the gate lets through, or 0. */
static uint32_t open_to(uintptr_t body)
{
    const struct gate_record *gate = gate_record_of(body);
    /* With keys, a trampoline must see whether the lock that a function takes is the loader's. */
    bool is_light =
        (gate->oddities & GATE_IS_LIGHT) && !(keys_are_on && (gate->traits & GATE_LOADER_CALLS));
    /* What such a function allocates or maps is the C runtime's, whoever has called it. */
    bool needs_only_rights = keys_are_on && gate_compartment(body) == libc_compartment() &&
                             !gate->callbacks &&
                             !(gate->traits & (GATE_ALLOCATES_FOR_CALLER | GATE_HAS_COPIES));
    return gate->hook                           ? 0
           : !only_light_are_open() || is_light ? TAG_IS_UNCHECKED
           : needs_only_rights                  ? TAG_HAS_ALL_RIGHTS
                                                : 0;
}

void open_gates_write_tests(const struct object *object, uint8_t *gates)
{
    for (uint32_t i = 0; i < object_count(object, PLAN_GATES); i++) {
        uint32_t stub = object_table(object, PLAN_GATES, struct plan_gate)[i].stub;
        uintptr_t body = object->gates + stub + GATE_BODY;
        gate_set_test(gates + stub, object->has_open_gates ? open_to(body) : 0,
                      gate_compartment(body)->word.tag);
    }
}

void open_gates_forget(struct object *object)
{
    if (!object->has_open_gates)
        return;
    uint64_t mask = runtime_lock();
    object->has_open_gates = false;
    runtime_unlock(mask);
}

static void close_gates(struct object *object)
{
    uint8_t *copy = code_copy(object->gates, object->plan.gates_size);
    object->has_open_gates = false;
    open_gates_write_tests(object, copy);
    code_replace(object->gates, copy, object->plan.gates_size, 0);
}

static bool must_close(const struct object *object)
{
    return object->size && object->has_open_gates &&
           !open_gates_suit(object_compartment(object, 0));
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
