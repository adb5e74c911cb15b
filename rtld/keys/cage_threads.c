#include "rtld/keys/cage_threads.h"

#include "rtld/core/lock.h"
#include "rtld/core/object.h"
#include "rtld/core/set_aside.h"
#include "rtld/core/shortage.h"
#include "rtld/keys/regions.h"

/* On a trusted page, which the variables follow. */
struct variables {
    struct variables *next;
    const struct compartment *cage;
    const struct object *object;
    uintptr_t base, module; /* The object's. Its record and its number may pass to another. */
    size_t size;
};

static bool is_loaded(const struct variables *copy)
{
    return copy->object->size && copy->object->base == copy->base;
}

void cage_release_variables(struct thread *thread, bool keeps_loaded)
{
    for (struct variables **link = &thread->caged_variables, *copy; (copy = *link);) {
        if (keeps_loaded && is_loaded(copy)) {
            link = &copy->next;
            continue;
        }
        *link = copy->next;
        regions_forget((uintptr_t)copy + PAGE_BYTES, copy->size);
        sys(munmap, copy, PAGE_BYTES + copy->size);
    }
}

uintptr_t cage_make_variables(uintptr_t module)
{
    struct compartment *cage = role_holder(context_current()->role);
    const struct object *object = objects_first();
    while (object &&
           !(object->size && object->plan.tls.module &&
             (object_compartment(object, 0) == cage || object_compartment(object, 0)->serves) &&
             *(const uintptr_t *)(object->base + object->plan.tls.module) == module))
        object = object->next;
    if (!object)
        return 0;
    cage_release_variables(thread_self(), true);
    const struct plan_tls *tls = &object->plan.tls;
    struct variables **first = &thread_self()->caged_variables;
    struct variables *copy = sys_allocate(PAGE_BYTES + tls->size);
    if (!copy)
        refuse("cannot make the thread-local variables of %s: %s", cage->name, shortage_cause());
    *copy = (struct variables){*first, cage, object, object->base, module, tls->size};
    uintptr_t start = (uintptr_t)copy + PAGE_BYTES;
    memcpy((void *)start, (const void *)(object->base + tls->image), tls->image_size);
    region_take(region_of(cage, POLICY_REGION_DATA), start, tls->size, PROT_READ | PROT_WRITE);
    *first = copy;
    return start;
}

uintptr_t cage_find_variable(const struct tls_index *index)
{
    const struct compartment *cage = caged_runner();
    const struct variables *copy = cage ? thread_self()->caged_variables : NULL;
    for (; copy; copy = copy->next)
        if (copy->cage == cage && copy->module == index->module && is_loaded(copy))
            return (uintptr_t)copy + PAGE_BYTES + index->offset;
    uintptr_t start = cage ? arch_enter(index->module, 0, 0, ENTRY_MAKE_VARIABLES) : 0;
    return start ? start + index->offset
                 : ((uintptr_t(*)(const void *))object_known_body(object_loader(),
                                                                  KNOWN_TLS_GET_ADDR))(index);
}

bool cage_variables_hold(uintptr_t address, size_t size)
{
    const struct variables *copy = caged_runner() ? thread_self()->caged_variables : NULL;
    for (; copy; copy = copy->next) {
        size_t offset = address - (uintptr_t)copy - PAGE_BYTES;
        if (copy->cage == caged_runner() && offset < copy->size && size <= copy->size - offset)
            return true;
    }
    return false;
}

#define ID_BITS 16
/* Stands for the owner of a detached thread. */
#define NOBODY UINT16_MAX

/* Each is 0, or a handle and its owner's id. They are read with no lock. */
static uintptr_t *handles;
static size_t handle_count;

static uintptr_t owned(uintptr_t handle)
{
    return handle << ID_BITS | role_holder(context_current()->role)->word.id;
}

static size_t find(uintptr_t word)
{
    size_t at = 0, count = __atomic_load_n(&handle_count, __ATOMIC_ACQUIRE);
    while (at < count && __atomic_load_n(&handles[at], __ATOMIC_SEQ_CST) != word)
        at++;
    return at < count ? at : SIZE_MAX;
}

void cage_add_handle(uintptr_t handle, bool is_detached)
{
    static struct growing_table table;
    size_t at = least(find(0), handle_count);
    handles = table_make_room(&table, (at + 1) * sizeof *handles, "thread or key");
    handles[at] = owned(handle) | (is_detached ? NOBODY : 0);
    __atomic_store_n(&handle_count, greatest(handle_count, at + 1), __ATOMIC_RELEASE);
}

bool cage_has_handle(uintptr_t handle)
{
    return find(owned(handle)) != SIZE_MAX;
}

bool cage_give_up_handle(uintptr_t handle, bool detaches)
{
    uint64_t mask = keys_lock();
    size_t at = find(owned(handle));
    if (at != SIZE_MAX)
        __atomic_store_n(&handles[at], detaches ? handles[at] | NOBODY : 0, __ATOMIC_SEQ_CST);
    keys_unlock(mask);
    return at != SIZE_MAX;
}

uintptr_t cage_take_ended_thread(void)
{
    uint64_t mask = runtime_lock();
    keys_lock();
    uintptr_t ended = 0;
    for (size_t at = 0; !ended && at < handle_count; at++)
        if ((uint16_t)handles[at] == NOBODY && !thread_find(handles[at] >> ID_BITS))
            ended = __atomic_exchange_n(&handles[at], 0, __ATOMIC_SEQ_CST) >> ID_BITS;
    keys_unlock(~0ULL);
    runtime_unlock(mask);
    return ended;
}

/* A key is a number below 1024, and a thread an address. */
void cage_forget_threads(void)
{
    for (size_t at = 0; at < handle_count; at++)
        handles[at] = handles[at] >> ID_BITS < PAGE_BYTES ? handles[at] : 0;
}
