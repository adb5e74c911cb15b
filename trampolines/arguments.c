/*
 * Signatures are unknown. The analysis gives the exact amount for most callees. For the rest, such
 * as variadic ones, the caller's frame bounds it.
 */
#include "trampolines/arguments.h"

#include "rtld/core/memory.h"
#include "rtld/core/rights.h"
#include "rtld/keys/faults.h"
#include "trampolines/access.h"
#include "trampolines/memo.h"

/* How much to copy from compiled code with no unwind table. */
#define UNDESCRIBED_CALLER_BYTES (64 * 1024UL)
/* How much to copy from generated code, or from a stack whose end we do not know. */
#define GENERATED_CALLER_BYTES 1024UL

static union call_site describe(uintptr_t return_address)
{
    union call_site site = {.address_high = return_address >> CALL_SITE_BITS,
                            .kind = SITE_IN_NO_OBJECT};
    const struct object *object = object_at(return_address);
    /* No call comes before that address, so no frame describes a coroutine's arguments. */
    if (!object || return_address == coroutine_return_address)
        return site;
    const struct plan_frame *row =
        object_row(object, PLAN_FRAMES, struct plan_frame, return_address - 1);
    site.offset = row ? row->offset : 0;
    site.kind = row && site.offset == row->offset ? row->kind : PLAN_FRAME_UNKNOWN;
    return site;
}

static union call_site call_site(uintptr_t return_address)
{
    uint64_t *slot = &memo_sites[return_address % COUNT_OF(memo_sites)];
    union call_site site = {.all = __atomic_load_n(slot, __ATOMIC_RELAXED)};
    if (site.address_high != return_address >> CALL_SITE_BITS) {
        site = describe(return_address);
        __atomic_store_n(slot, site.all, __ATOMIC_RELAXED);
    }
    return site;
}

/* An audit opens a variable page by page, and a coroutine's stack may be one. */
static size_t readable_part(uintptr_t start, size_t size)
{
    uintptr_t end = align_up(start, PAGE_BYTES);
    while (end - start < size && memory_is_readable(end) &&
           (!keys_are_on || session->audit || !role_is_guarded(context_current()->role) ||
            keys_try_access(end, false)))
        end += PAGE_BYTES;
    return least(size, end - start);
}

size_t arguments_size(struct context *context, const struct registers *registers,
                      const struct gate_record *gate)
{
    uintptr_t first = registers->sp + RETURN_ADDRESS_BYTES;
    const struct stack *stack = context_stack(context, context->current);
    bool is_tail = registers->saved.return_address == trampolines.landing;
    bool is_bounded = is_tail || stack_holds(stack, registers->sp);
    size_t room = is_bounded ? align_down(stack->top - first, sizeof(uintptr_t)) : SIZE_MAX;
    /* The rest of the room is padding, which would grow with each call. A quick call has none. */
    if (is_tail)
        room = least(room, context->top->argument_bytes);
    size_t size = gate->stack_bytes;
    if (size == GATE_STACK_BYTES_UNKNOWN && !is_tail) {
        union call_site site = call_site(registers->saved.return_address);
        intptr_t from_fp = (intptr_t)(registers->saved.frame_pointer - first) + site.offset;
        if (site.kind == PLAN_FRAME_FROM_SP)
            return least(align_up(site.offset > 0 ? (size_t)site.offset : 0, sizeof(uintptr_t)),
                         room);
        size = site.kind == PLAN_FRAME_FROM_FP && from_fp >= 0 ? (size_t)from_fp
               : site.kind == SITE_IN_NO_OBJECT || !is_bounded ? GENERATED_CALLER_BYTES
                                                               : UNDESCRIBED_CALLER_BYTES;
    }
    size = align_up(size, sizeof(uintptr_t));
    return is_bounded ? least(size, room)
                      : align_down(readable_part(first, size), sizeof(uintptr_t));
}
