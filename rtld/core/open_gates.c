#include "rtld/core/open_gates.h"

#include <string.h>

#include "rtld/core/code.h"
#include "rtld/core/lock.h"
#include "rtld/core/rights.h"
#include "rtld/core/shortage.h"
#include "rtld/core/syscall_filter.h"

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

bool open_gates_may_sleep(void)
{
    return !session_policy(session) && !only_light_are_open() && compartments_allow_quick_path() &&
           !compartments_have_rules() && !syscall_filter_is_on;
}

bool open_gates_take(struct object *object)
{
    object->has_sleeping_gates = object_count(object, PLAN_SLEEPERS);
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
    object->has_open_gates = object->has_sleeping_gates = false;
    runtime_unlock(mask);
}

/* Other threads may be running the code, so a changed copy takes its place in one step. */
static void change_code(const struct object *object, uintptr_t start, size_t size,
                        void (*change)(const struct object *object, uint8_t *copy))
{
    uint8_t *copy = sys_allocate(size);
    if (copy)
        change(object, memcpy(copy, (void *)start, size));
    if (!copy || !code_finish((uintptr_t)copy, size, PROT_READ | PROT_EXEC) ||
        sys(mremap, copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) < 0)
        refuse("%s: cannot change its gates: %s", object->facts.path, shortage_cause());
}

/* A plan with sleeping gates has one segment. The program's own patch takes a gate's place. */
static void patch_entries(const struct object *object, uint8_t *copy)
{
    const struct plan_sleeper *sleeper = object_table(object, PLAN_SLEEPERS, struct plan_sleeper);
    uint32_t first = object_table(object, PLAN_SEGMENTS, struct plan_segment)->address;
    for (uint32_t left = object_count(object, PLAN_SLEEPERS); left--; sleeper++) {
        uint8_t *entry = copy + sleeper->function - first;
        if (memcmp(entry, sleeper->original, sleeper->size) != 0)
            continue;
        memcpy(entry, sleeper->patch, sleeper->size);
        if (sleeper->distance_offset)
            gate_adjust_distance((uintptr_t)entry + sleeper->distance_offset, object_shift(object));
    }
}

static bool must_wake(const struct object *object)
{
    return object->size && object->has_sleeping_gates &&
           !(object->has_open_gates && open_gates_may_sleep());
}

static bool must_close(const struct object *object)
{
    return object->size && object->has_open_gates &&
           !open_gates_suit(object_compartment(object, 0));
}

void open_gates_review(void)
{
    for (struct object *object = objects_first(); object; object = object->next) {
        if (!must_close(object) && !must_wake(object))
            continue;
        uint64_t mask = runtime_lock();
        if (must_close(object)) {
            object->has_open_gates = false;
            change_code(object, object->gates, object->plan.gates_size, open_gates_write_tests);
        }
        const struct plan_segment *code = object_table(object, PLAN_SEGMENTS, struct plan_segment);
        if (must_wake(object)) {
            change_code(object, object->base + code->address, code->size, patch_entries);
            object->has_sleeping_gates = false;
        }
        runtime_unlock(mask);
    }
}

void open_gates_give_up(void)
{
    if (!__atomic_exchange_n(&has_given_up, true, __ATOMIC_SEQ_CST))
        open_gates_review();
}
