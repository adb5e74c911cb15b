#include "trampolines/patches.h"

#include "patch.h"
#include "rtld/core/lock.h"
#include "rtld/core/rights.h"
#include "rtld/core/shortcuts.h"

/* Until then, a gate is diverted only to lend its frame. */
bool patches_are_expected;

static void divert_gates(const struct object *object, uintptr_t low, uintptr_t high)
{
    const struct plan_start *start = object_table(object, PLAN_STARTS, struct plan_start);
    const struct plan_start *end = start + object_count(object, PLAN_STARTS);
    if (low > object->base)
        start = object_row(object, PLAN_STARTS, struct plan_start, low - 1) ?: start;
    bool is_writable = false;
    patches_are_expected = true;
    for (; start != end && object->base + start->function < high; start++) {
        uintptr_t function = object->base + start->function;
        uintptr_t stub = function >= low && start->has_copy ? object_stub_of(object, function) : 0;
        if (!stub || !gate_can_be_diverted(stub))
            continue;
        /* Other threads may be running them. Where this is not allowed, nor is patching code. */
        if (!is_writable && sys(mprotect, object->gates, object->plan.gates_size,
                                PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
            return;
        is_writable = true;
        gate_divert(stub);
    }
    if (is_writable)
        sys(mprotect, object->gates, object->plan.gates_size, PROT_READ | PROT_EXEC);
}

void patches_expect(uintptr_t address, size_t size)
{
    const struct object *object = object_at(address);
    if (object)
        shortcuts_note_writable(object, address, align_up(address + size, PAGE_BYTES));
    /* A guarded role can never run what it writes. */
    if (!object || (keys_are_on && role_is_guarded(context_current()->role)))
        return;
    uint64_t mask = runtime_lock();
    divert_gates(object, address, align_up(address + size, PAGE_BYTES));
    runtime_unlock(mask);
}

void patches_go_around(const struct call *call)
{
    if (!patches_are_expected)
        return;
    const struct object *object = call->object;
    uintptr_t function = object->base + object_gate_at(object, call->body)->function;
    const struct plan_start *start = object_row(object, PLAN_STARTS, struct plan_start, function);
    /* GDB's extension changes the function too, and awaits the call at a breakpoint in the body. */
    if (*(const uint8_t *)function != start->first_byte && *(const uint8_t *)call->body != OP_INT3)
        call->registers->pc = object->gates + start->stub + JUMP_BYTES;
}
