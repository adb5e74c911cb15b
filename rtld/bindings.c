#include "rtld/bindings.h"

/* Less than the private form of struct link_map, and more than lies before these fields. */
#define SEARCHED_BYTES 1024

/* These fields have been neighbours in every glibc, at an offset that changes. */
struct private_fields {
    void *reloc_result;
    uintptr_t versyms, origin, map_start, map_end;
};

static bool are_of(const struct private_fields *fields, const struct object *object)
{
    return fields->map_start == object->base &&
           align_up(fields->map_end, PAGE_BYTES) == object->base + object->size &&
           (!fields->versyms || object_holds(object, fields->versyms)) &&
           !object_holds(object, (uintptr_t)fields->reloc_result);
}

void bindings_take(struct object *object)
{
    for (size_t at = sizeof *object->map; at < SEARCHED_BYTES; at += sizeof(void *)) {
        struct private_fields *fields = (struct private_fields *)((char *)object->map + at);
        if (are_of(fields, object)) {
            object->bindings = fields->reloc_result ? fields->reloc_result : object->bindings;
            fields->reloc_result = NULL;
            return;
        }
    }
}

/* The loader uses the first allocator that it finds. One that is not libc's keeps its blocks. */
void bindings_free(struct object *object)
{
    static const struct object *owner;
    for (const struct object *other = objects_first(); other && !owner; other = other->next)
        if (other->size && other != object_loader() && (other->plan.flags & PLAN_HAS_FREE))
            owner = other;
    uintptr_t libc_free = owner ? object_known_body(owner, KNOWN_FREE) : 0;
    if (libc_free)
        ((void (*)(void *))libc_free)(object->bindings);
    object->bindings = NULL;
}
