#include "rtld/core/rights.h"

#include "rtld/core/memory.h"

bool keys_are_on, keys_guard_everyone;
struct role roles[2 * MOST_COMPARTMENTS];

static void try_access(uintptr_t address, bool writes)
{
    if (!memory_is_readable(address))
        return;
    rights_close();
    arch_touch(address, writes);
    rights_open();
}

void rights_require(uintptr_t address, size_t size, bool writes)
{
    if (!keys_are_on || !address || !role_is_guarded(context_current()->role))
        return;
    try_access(address, writes);
    if (address % PAGE_BYTES + size > PAGE_BYTES)
        try_access(address + size - 1, writes);
}

/* The new role may be unable to read the stack that the registers are on. */
void rights_resume(const struct registers *registers)
{
    if (!keys_are_on)
        arch_resume(registers);
    struct jump_state *jump = &thread_self()->jump;
    jump->registers = *registers;
    arch_resume_with_rights(&jump->registers, &roles[context_current()->role].rights);
}
