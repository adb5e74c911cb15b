#include "rtld/core/sleepers.h"

#include <string.h>

#include "patch.h"
#include "rtld/core/code.h"
#include "rtld/core/lock.h"
#include "rtld/core/rights.h"
#include "rtld/core/syscall_filter.h"

bool sleepers_are_allowed(void)
{
    const struct policy_table *policy = session_policy(session);
    return !(policy && policy->rules.count) && !keys_are_on && session->heap == HEAP_OF_LIBC &&
           compartments_allow_quick_path() && !compartments_have_rules() && !syscall_filter_is_on;
}

/* If the function's entry has changed, its gate is awake or a patch has taken its place. */
static void wake(const struct object *object, const struct plan_sleeper *sleeper, size_t count)
{
    uint64_t mask = runtime_lock();
    for (const struct plan_sleeper *end = sleeper + count; sleeper != end;) {
        uintptr_t page = align_down(sleeper->function, PAGE_BYTES), start = object->base + page;
        uint8_t *copy = NULL;
        for (; sleeper != end && sleeper->function - page < PAGE_BYTES; sleeper++) {
            size_t at = sleeper->function + sleeper->offset - page;
            if (memcmp((char *)start + at, sleeper->original, sleeper->size) != 0)
                continue;
            copy = copy ?: code_copy(start, PAGE_BYTES);
            memcpy(copy + at, sleeper->patch, sleeper->size);
            memset(copy + at + sleeper->size, OP_INT3, sleeper->filler);
            if (sleeper->size == JUMP_BYTES)
                gate_adjust_distance((uintptr_t)copy + at + 1, object_shift(object));
        }
        if (copy)
            code_replace(start, copy, PAGE_BYTES, object->has_writable_code ? PROT_WRITE : 0);
    }
    runtime_unlock(mask);
}

void sleepers_note_lookup(const struct object *definer, uintptr_t function)
{
    const struct plan_sleeper *sleeper =
        object_row(definer, PLAN_SLEEPERS, struct plan_sleeper, function);
    if (definer->is_program && sleeper && sleeper->size > 1 &&
        definer->base + sleeper->function == function)
        wake(definer, sleeper, 1);
}

static void wake_named(const struct object *program, uint32_t hash)
{
    const struct plan_name *names = object_table(program, PLAN_SLEEPERS_NAMES, struct plan_name);
    for (const struct plan_name *name = row_at_or_before(
             names, object_count(program, PLAN_SLEEPERS_NAMES), sizeof *name, hash);
         name && name->hash == hash; name = name == names ? NULL : name - 1)
        sleepers_note_lookup(program, program->base + name->function);
}

void sleepers_wake_all(struct object *object)
{
    if (object->has_sleepers)
        wake(object, object_table(object, PLAN_SLEEPERS, struct plan_sleeper),
             object_count(object, PLAN_SLEEPERS));
    object->has_sleepers = false;
}

void sleepers_take_object(struct object *object)
{
    const struct object *program = objects_first();
    for (uint32_t i = 0; program->has_sleepers && i < object_count(object, PLAN_TAKEN_NAMES); i++)
        wake_named(program, object_table(object, PLAN_TAKEN_NAMES, uint32_t)[i]);
    object->has_sleepers = object_count(object, PLAN_SLEEPERS);
    object->has_writable_code = false;
    bool are_allowed = sleepers_are_allowed();
    /* Only a policy can close an open gate. */
    if (are_allowed && !object_policy(object) && !object->has_sleepers)
        return;
    for (struct object *other = objects_first(); other; other = other->next) {
        bool is_closed = (other->plan.flags & PLAN_HAS_OPEN_GATES) && !other->has_open_gates;
        bool is_unwatched = object_count(other, PLAN_SLEEPERS_NAMES) && !other->is_program;
        if (other->size && (!are_allowed || is_closed || is_unwatched))
            sleepers_wake_all(other);
    }
}

void sleepers_note_writable(uintptr_t address)
{
    struct object *object = object_at(address);
    if (object)
        object->has_writable_code = true;
}
