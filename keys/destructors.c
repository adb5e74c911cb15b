#include "keys/destructors.h"

#include "base/text.h"
#include "keys/keyring.h"
#include "keys/own_copies.h"
#include "rtld/shortage.h"

#define MOST_DESTRUCTORS (1UL << 20)

static struct destructor {
    uintptr_t body, argument;
    uint32_t role;
} * destructors;
static size_t count;

static void add(struct destructor destructor)
{
    uint64_t mask = keys_lock();
    if (!destructors)
        destructors = keys_allocate(MOST_DESTRUCTORS * sizeof *destructors);
    if (!destructors || count == MOST_DESTRUCTORS)
        refuse("cannot keep track of another destructor: %s", shortage_cause());
    destructors[count++] = destructor;
    keys_unlock(mask);
}

void destructors_note(struct registers *registers)
{
    uintptr_t *function = &registers->arguments[0];
    const struct object *object = object_at(*function);
    uintptr_t stub = object ? object_stub_of(object, *function) : 0;
    if (!stub)
        return;
    uint32_t role = context_current()->role;
    const struct compartment *owner = object_compartment_at(object, *function);
    uintptr_t own = own_copy_to_call(role_holder(role), stub + GATE_BODY);
    if (own)
        *function = own;
    else if (role_holder(role)->is_private && owner && owner->serves && owner != libc_compartment())
        add((struct destructor){stub + GATE_BODY, registers->arguments[1], role | 1});
}

/* They mostly run in the reverse order. */
uint32_t destructors_take(uintptr_t body, uintptr_t argument)
{
    if (!count)
        return 0;
    uint64_t mask = keys_lock();
    size_t end = count;
    while (end && (destructors[end - 1].body != body || destructors[end - 1].argument != argument))
        end--;
    uint32_t role = end ? destructors[end - 1].role : 0;
    if (end)
        destructors[end - 1] = destructors[--count];
    keys_unlock(mask);
    return role;
}
