#include "rtld/keys/own_copies.h"

#include "rtld/blocks/find.h"
#include "rtld/keys/destructors.h"
#include "rtld/keys/ranges.h"
#include "rtld/keys/regions.h"

uintptr_t own_copy_to_bind(const struct object *importer, const struct object *definer,
                           const char *name)
{
    const struct plan_variable *own =
        keys_are_on ? object_named(importer, PLAN_COPIED_FUNCTIONS, name) : NULL;
    return own && object_named(definer, PLAN_COPIED_FUNCTIONS, name) ? importer->base + own->address
                                                                     : 0;
}

static uintptr_t copy_in(const struct compartment *caller, const char *name)
{
    for (const struct object *object = objects_first(); object; object = object->next) {
        if (!object->size || (object != caller->object && object_compartment(object, 0) != caller))
            continue;
        const struct plan_variable *own = object_named(object, PLAN_COPIED_FUNCTIONS, name);
        if (own && (own->part == PLAN_NOWHERE || object_compartment(object, own->part) == caller))
            return object->base + own->address;
    }
    return 0;
}

/* An exception is its thrower's to destroy, whoever catches it. */
static const struct compartment *client_for(uintptr_t first_argument)
{
    struct block_origin block;
    bool is_thrown = region_is_thrown(range_region_at(first_argument)) &&
                     block_origin_of(first_argument, &block);
    return is_thrown ? block.allocator : role_holder(context_current()->role);
}

uintptr_t own_copy_to_call(const struct compartment *caller, uintptr_t body,
                           uintptr_t first_argument)
{
    if (!keys_are_on || !(gate_record_of(body)->traits & GATE_HAS_COPIES))
        return 0;
    const struct object *definer = gate_part_of(body)->object;
    const struct plan_gate *gate = object_gate_at(definer, body);
    const uint32_t *names = object_table(definer, PLAN_NAMES, uint32_t) + gate->first_name;
    uintptr_t own = 0;
    for (uint32_t i = 0; !own && i < gate->name_count; i++) {
        const char *name = object_string(definer, names[i]);
        own = copy_in(caller, name);
        if (!own && caller->serves)
            own = copy_in(client_for(first_argument), name);
    }
    return own == definer->base + gate->function ? 0 : own;
}

bool own_copy_redirect(struct call *call, uint32_t *registrant)
{
    uintptr_t first = call->registers->arguments[0];
    bool has_copies = gate_record_of(call->body)->traits & GATE_HAS_COPIES;
    const struct compartment *callee = gate_compartment(call->body);
    if (call->caller == libc_compartment() &&
        (has_copies || callee->serves || callee->borrows_rights))
        *registrant = destructors_take(call->body, first);
    uintptr_t own = *registrant ? 0 : own_copy_to_call(call->caller, call->body, first);
    if (own)
        call->registers->pc = own;
    return own;
}
