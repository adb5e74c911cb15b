/* Where arch_enter leads (rtld/core/own_stack.h). */
#include "libc-hooks/handler_call.h"
#include "libc-hooks/hooks.h"
#include "rtld/audit.h"
#include "rtld/core/rights.h"
#include "rtld/core/violation.h"
#include "rtld/heap/guarded.h"
#include "rtld/keys/cage_threads.h"
#include "rtld/keys/caged.h"
#include "rtld/keys/destructors.h"
#include "trampolines/exceptions.h"

uintptr_t runtime_enter(uintptr_t first, uintptr_t second, uintptr_t third, enum entry entry);
uintptr_t runtime_enter_again(uintptr_t first, uintptr_t second, uintptr_t third, enum entry entry);

uintptr_t runtime_enter(uintptr_t first, uintptr_t second, uintptr_t third, enum entry entry)
{
    _Static_assert(ENTRY_FOR_ERRNO >= FIRST_HEAP_ENTRY + KNOWN_COUNT, "the number is free");
    if ((unsigned)entry == ENTRY_FOR_ERRNO)
        return caged_set_errno(first, (int)second);
    if (entry >= FIRST_HEAP_ENTRY)
        return guarded_serve(entry - FIRST_HEAP_ENTRY, first, second, third);
    if (entry == ENTRY_MAKE_VARIABLES)
        return caged_runner() ? cage_make_variables(first) : 0;
    if (entry > ENTRY_SYSCALL && entry != ENTRY_MEET_CROSSING && caged_runner())
        arch_trap();
    switch (entry) {
    case ENTRY_CALL:
        crossing_enter_with_keys((struct registers *)first);
        return 0;
    case ENTRY_RETURN:
        crossing_return_with_keys((struct registers *)first);
    case ENTRY_SYSCALL:
        syscall_hook_with_keys((struct registers *)first);
    case ENTRY_LANDING:
        exceptions_land(first, second);
    case ENTRY_HANDLER_RETURN:
        handler_return(first);
    case ENTRY_JUMP:
        longjmp_finish((const struct jump_buffer *)first, (int)second);
    case ENTRY_MEET_CROSSING:
        return exceptions_meet_crossing(first, second, third);
    case ENTRY_DESCRIBE_STACK:
        return threads_describe_stack(first, (uint16_t)second);
    case ENTRY_DEFERRED_FREE:
        return guarded_free_as(destructors_role_at(second), first, third);
    default:
        return audit_serve(first, second);
    }
}

/* The runtime has called the C library, which calls back. The stack and the rights stay. */
uintptr_t runtime_enter_again(uintptr_t first, uintptr_t second, uintptr_t third, enum entry entry)
{
    struct registers *call = (struct registers *)first;
    if (entry == ENTRY_SYSCALL)
        return call->result = (uintptr_t)syscall_perform(call);
    /* One of its own functions has a gate, such as the one that waits for a lock. */
    if (entry == ENTRY_CALL && gate_compartment(call->pc) == libc_compartment())
        return 0;
    if (entry < FIRST_HEAP_ENTRY)
        violation_stop("the C library has left for another compartment while serving the runtime");
    return runtime_enter(first, second, third, entry);
}
