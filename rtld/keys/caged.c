#include "rtld/keys/caged.h"

#include <unwind.h>

#include "rtld/core/violation.h"
#include "rtld/keys/regions.h"

/* The start of glibc's struct link_map, which has been so since version 2.4. */
struct private_link_map {
    struct link_map public;
    void *real, *namespace, *names;
    const Elf64_Dyn *entries[DT_NUM];
};

void caged_take_object(const struct object *object)
{
    if (keys_have_cages && (object->plan.flags & PLAN_EXECUTABLE_STACK))
        refuse("%s: asks for an executable stack, to which a cage could jump", object->facts.path);
    for (uint32_t i = 0; keys_have_cages && i < object_count(object, PLAN_PARTS); i++) {
        const struct compartment *part = object_compartment(object, i);
        const char *why = policy_why_not_caged(
            object->is_program, part->is_restricted && (part->has_syscall_rule || part->is_learned),
            !region_is_owned(range_region_at((uintptr_t)object->map->l_ld)));
        if (part->is_caged && why)
            refuse("%s: cannot be caged: %s", object->facts.path, why);
        /* Binding a function later would write the loader's data with a caged role's rights. */
        if (part->is_caged || part->serves || part->borrows_rights)
            ((struct private_link_map *)object->map)->entries[DT_BIND_NOW] = object->map->l_ld;
    }
}

const struct compartment *caged_around(uintptr_t address, uint32_t role)
{
    uint32_t region = keys_have_cages ? range_region_at(address) : NO_REGION;
    if (roles[role].flags & ROLE_IS_CAGED)
        return role_holder(role);
    return region_is_owned(region) && regions[region].kind == POLICY_REGION_STACK &&
                   regions[region].owner->is_caged
               ? regions[region].owner
               : NULL;
}

static int end_trace(void)
{
    return _URC_END_OF_STACK;
}

/*
 * Before 2.37, glibc notes the size of memory at its first sort that needs more than the stack. The
 * unwinder fills in a table at its first use.
 */
void caged_prepare_runtimes(void)
{
    const struct object *libc = keys_have_cages ? object_defining(KNOWN_QSORT) : NULL;
    const struct object *unwinder = libc ? object_defining(KNOWN_UNWIND_BACKTRACE) : NULL;
    if (libc)
        ((void (*)(void *, size_t, size_t, void *))object_known_body(libc, KNOWN_QSORT))(
            NULL, 0, SIZE_MAX / 2, NULL);
    if (unwinder)
        ((void (*)(void *, void *))object_known_body(unwinder, KNOWN_UNWIND_BACKTRACE))(end_trace,
                                                                                        NULL);
}

/* libc's own function would go by a word that a confined compartment can write. */
static bool is_errno(uintptr_t address)
{
    static const struct object *libc;
    libc = libc ?: object_defining(KNOWN_ERRNO_SLOT);
    const uintptr_t *slot = (const uintptr_t *)(libc->base + libc->plan.known[KNOWN_ERRNO_SLOT]);
    return address == thread_self()->thread_pointer + *slot;
}

bool caged_set_errno(uintptr_t address, int value)
{
    if (!caged_runner() || !is_errno(address))
        return false;
    *(int *)address = value;
    return true;
}

enum exemption caged_exemption_for(const struct access *access)
{
    size_t size = arch_plain_size(access->pc);
    /* The runtime tries only the first byte of a buffer. */
    return size && size <= sizeof(int) && !runtime_holds(access->pc) && is_errno(access->address)
               ? EXEMPT_OUTRIGHT
               : NOT_EXEMPT;
}
