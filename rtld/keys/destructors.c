#include "rtld/keys/destructors.h"

#include "policy/glob.h"
#include "rtld/core/lock.h"
#include "rtld/core/rights.h"
#include "rtld/core/set_aside.h"
#include "rtld/keys/entry.h"
#include "rtld/keys/own_copies.h"

static struct destructor {
    uintptr_t body, argument;
    uint32_t role;
} * destructors;
static size_t count;

static void add(struct destructor destructor)
{
    static struct growing_table table;
    uint64_t mask = keys_lock();
    destructors = table_make_room(&table, (count + 1) * sizeof *destructors, "destructor");
    destructors[count++] = destructor;
    keys_unlock(mask);
}

void destructors_note(struct registers *registers)
{
    uint32_t role = context_current()->role;
    uintptr_t *function = &registers->arguments[0], body = gate_body_of(*function);
    uintptr_t own = body ? own_copy_to_call(role_holder(role), body, 0) : 0;
    if (own)
        body = gate_body_of(*function = own);
    const struct compartment *owner = compartment_at(*function);
    bool may_change_role = body ? (gate_record_of(body)->traits & GATE_HAS_COPIES) ||
                                      (owner && owner->serves && owner != libc_compartment()) ||
                                      keys_would_lend(body, role & ~1U)
                                : object_at(*function) == objects_first();
    if (may_change_role)
        add((struct destructor){body, registers->arguments[1], role | 1});
}

static bool is_named(uintptr_t body, const char *glob)
{
    return policy_glob_match(glob, object_function_name(gate_part_of(body)->object, body));
}

/* In a program at a fixed address, the function's address is a PLT entry, which has no gate. */
static bool matches(const struct destructor *destructor, uintptr_t body, uintptr_t argument)
{
    return destructor->argument == argument &&
           (destructor->body ? destructor->body == body : is_named(body, "_Z*D[12]Ev"));
}

/* Searches from the end, since destructors mostly run in the reverse order. */
uint32_t destructors_take(uintptr_t body, uintptr_t argument)
{
    if (!count)
        return 0;
    uint64_t mask = keys_lock();
    size_t end = count;
    while (end && !matches(&destructors[end - 1], body, argument))
        end--;
    uint32_t role = end ? destructors[end - 1].role : 0;
    if (end)
        destructors[end - 1] = destructors[--count];
    keys_unlock(mask);
    /* Every user of <iostream> registers this one, and the last to run acts for them all. */
    return role && !is_named(body, "_ZNSt8ios_base4Init*") ? role : 0;
}

#define ENTRANCE_COUNT 256
ARCH_ENTRANCES(deferred_free, ENTRANCE_COUNT, ENTRY_DEFERRED_FREE)
static uint32_t entrance_roles[ENTRANCE_COUNT];

uintptr_t destructors_bind_free(uintptr_t function)
{
    const struct object *object = keys_are_on ? object_at(function) : NULL;
    if (!object || function != object_known(object, KNOWN_ADDRESS_OF_FREE) ||
        (gate_body_of(function) && !compartment_at(function)->serves))
        return function;
    uint32_t role = context_current()->role | 1;
    for (size_t i = 0; i < ENTRANCE_COUNT; i++)
        if (__sync_bool_compare_and_swap(&entrance_roles[i], 0, role) || entrance_roles[i] == role)
            return (uintptr_t)deferred_free + i * ENTRANCE_BYTES;
    refuse("at most %d compartments can have free as a destructor", ENTRANCE_COUNT);
}

uint32_t destructors_role_at(uintptr_t end)
{
    size_t index = (end - (uintptr_t)deferred_free) / ENTRANCE_BYTES - 1;
    bool is_genuine = index < ENTRANCE_COUNT && entrance_roles[index] &&
                      compartment_of(context_current()->current) == libc_compartment();
    return is_genuine ? entrance_roles[index] : context_current()->role;
}
