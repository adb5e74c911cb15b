#include "rtld/core/rights.h"

#include "rtld/core/memory.h"
#include "rtld/core/object.h"
#include "rtld/core/violation.h"

bool keys_are_on, keys_guard_everyone, keys_have_cages;
struct role roles[2 * UNWINDING_ROLES];

static bool is_guarded(void)
{
    return keys_are_on && role_is_guarded(context_current()->role);
}

/* A compartment's stack, and not the native one or a signal's, is its running role's to write. */
static bool is_on_own_stack(uintptr_t address)
{
    struct context *context = context_current();
    return word_stack_index(context->current) > STACK_NATIVE && is_where_expected(context, address);
}

static void try_access(uintptr_t address, bool writes)
{
    arch_attempt(address, &roles[context_current()->role].rights,
                 writes ? ATTEMPT_WRITE : ATTEMPT_READ);
}

/* Another thread could give any other memory back, and the next user's would then be written. */
static bool stays_in_place(uintptr_t address)
{
    return !threads_first()->next || is_where_expected(context_current(), address) ||
           object_at(address);
}

void rights_require(uintptr_t address, size_t size, bool writes)
{
    const struct compartment *caged = writes && address ? caged_runner() : NULL;
    for (uintptr_t at = address; is_guarded() && at - address < size;
         at = align_up(at + 1, PAGE_BYTES)) {
        if (is_on_own_stack(at))
            continue;
        if (!caged && !memory_is_readable(at))
            return;
        try_access(at, writes);
        if (caged && !stays_in_place(at))
            violation_forbid("%s, which is caged, to have a mapping or more than a block filled "
                             "for it while the program has threads",
                             caged->name);
    }
}

void rights_forbid_leaving_stack(void)
{
    if (caged_runner())
        violation_stop("policy forbids %s, which is caged, to leave its stack",
                       caged_runner()->name);
}

/* The word after them is a call's return address. A stack has a guard below, and room above. */
static void require_registers(const struct registers *place)
{
    uintptr_t low = (uintptr_t)place, last = (uintptr_t)(place + 1) + RETURN_ADDRESS_BYTES - 1;
    if (!is_guarded() || is_on_own_stack(low))
        return;
    rights_forbid_leaving_stack();
    try_access(low, true);
    if (low / PAGE_BYTES != last / PAGE_BYTES)
        try_access(last, true);
}

void rights_take_registers(struct registers *copy, const struct registers *given)
{
    require_registers(given);
    registers_copy(copy, given);
    copy->sp = (uintptr_t)(given + 1);
}

/* The registers wait on the new role's stack, where it can read them and others cannot. */
void rights_resume(const struct registers *registers)
{
    if (!keys_are_on)
        arch_resume(registers);
    if (roles_are_apart(thread_self()->own_stack->caller_role, context_current()->role))
        trampolines.clear_every_vector();
    struct registers *place = registers_place_below(registers->sp);
    require_registers(place);
    registers_copy(place, registers);
    arch_resume_with_rights(place, NULL);
}
