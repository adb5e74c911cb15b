/* cloison_seal and cloison_unseal. A handle names a row of a table, and is no address. */
#include "libc-hooks/hooks.h"
#include "rtld/core/memory.h"
#include "rtld/core/shortage.h"
#include "rtld/core/violation.h"

#define ROW_BITS 21
#define ROW_COUNT (1UL << ROW_BITS)
/* Such an address is the kernel's, so using a handle as a pointer faults. */
#define FIRST_HANDLE 0xffffc10500000000UL

struct row {
    const struct compartment *sealer;
    uintptr_t pointer;
};

static struct row *rows;

static void make_rows(void)
{
    struct row *made = sys_allocate(ROW_COUNT * sizeof *made);
    if (!made)
        refuse("cloison_seal: %s", shortage_cause());
    memory_hide((uintptr_t)made, ROW_COUNT * sizeof *made);
    if (!__sync_bool_compare_and_swap(&rows, NULL, made))
        sys(munmap, made, ROW_COUNT * sizeof *made);
}

/* Handles are never given back, so sealing a pointer again finds its row. */
static uintptr_t seal(const struct compartment *sealer, uintptr_t pointer)
{
    if (!pointer)
        return 0;
    if (!rows)
        make_rows();
    size_t first = hash_slot(pointer + sealer->word.id, ROW_BITS);
    for (size_t probe = 0; probe < ROW_COUNT; probe++) {
        size_t index = (first + probe) % ROW_COUNT;
        if (!rows[index].sealer && __sync_bool_compare_and_swap(&rows[index].sealer, NULL, sealer))
            rows[index].pointer = pointer;
        if (rows[index].sealer == sealer && rows[index].pointer == pointer)
            return FIRST_HANDLE + index;
    }
    refuse("cloison_seal: a process can seal at most %lu different pointers", ROW_COUNT);
}

static uintptr_t unseal(const struct compartment *opener, uintptr_t handle)
{
    if (!handle)
        return 0;
    const struct row *row =
        rows && handle - FIRST_HANDLE < ROW_COUNT ? &rows[handle - FIRST_HANDLE] : NULL;
    if (!row || !row->sealer)
        violation_stop("policy forbids unsealing 0x%lx from %s: it is not a handle", handle,
                       opener->name);
    if (row->sealer != opener)
        violation_stop("policy forbids unsealing a handle of %s from %s", row->sealer->name,
                       opener->name);
    return row->pointer;
}

struct debug_seals seals_describe(void)
{
    return (struct debug_seals){FIRST_HANDLE, ROW_COUNT, (uintptr_t)&rows,
                                ROW_COUNT * sizeof *rows};
}

enum hook_outcome hook_seal(struct call *call)
{
    return hook_answer(call, seal(call->caller, call->registers->arguments[0]));
}

enum hook_outcome hook_unseal(struct call *call)
{
    return hook_answer(call, unseal(call->caller, call->registers->arguments[0]));
}
