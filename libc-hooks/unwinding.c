/*
 * Hooks on the unwinder.
 *
 * pthread_exit and cancellation unwind the stack, and at each frame libc asks whether it has passed
 * the jump buffer of the next cleanup. It compares addresses, so we put the question for it.
 */
#include <unwind.h>

#include "libc-hooks/cleanups.h"
#include "rtld/core/frame_check.h"
#include "rtld/core/rights.h"
#include "trampolines/crossing.h"
#include "trampolines/follow.h"

/* The same in every thread. A namespace with a libc of its own has an unwinder of its own too. */
static struct {
    const struct object *unwinder, *libc;
    _Unwind_Stop_Fn stop;
} pairs[16];

static bool is_on_same_stack(struct thread *thread, uintptr_t address, uintptr_t other)
{
    if (follow_is_carved(thread, address) != follow_is_carved(thread, other))
        return false;
    for (size_t i = STACK_NATIVE; i < compartment_stack_count(); i++) {
        const struct stack *stack = &thread->home->stacks[i];
        if (stack_holds(stack, other))
            return address >= stack->low && address <= stack->high;
        if (stack_holds(stack, address))
            return false;
    }
    /* Both are on coroutines' stacks, which only their distance tells apart. */
    return address - other < FOREIGN_STACK_BYTES;
}

static _Unwind_Reason_Code stop(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                struct _Unwind_Exception *exception, struct _Unwind_Context *frame,
                                void *buffer)
{
    size_t i = 0;
    while (!object_holds(pairs[i].unwinder, (uintptr_t)__builtin_return_address(0)))
        i++;
    uintptr_t (*get_cfa)(struct _Unwind_Context *) =
        (void *)object_known_body(pairs[i].unwinder, KNOWN_UNWIND_GET_CFA);
    uintptr_t sp = get_cfa(frame);
    struct registers target;
    jump_buffer_read(buffer, &target);
    uintptr_t end = target.sp;
    bool has_arrived =
        (actions & _UA_END_OF_STACK) || (sp >= end && is_on_same_stack(thread_self(), sp, end));
    cleanups_run_until(pairs[i].libc, has_arrived ? end : sp);
    /* libc's own jump would go unseen, and the cleanup would run with the wrong rights. */
    if (has_arrived && keys_are_on)
        arch_enter((uintptr_t)buffer, 1, 0, ENTRY_JUMP);
    return has_arrived ? pairs[i].stop(version, actions, class, exception, frame, buffer)
                       : _URC_NO_REASON;
}

enum hook_outcome hook_forced_unwind(struct call *call)
{
    uintptr_t *function = &call->registers->arguments[1];
    const struct object *libc = object_at(*function);
    if (!libc || !object_known(libc, KNOWN_LONGJMP))
        return HOOK_CROSSES;
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        __sync_bool_compare_and_swap(&pairs[i].unwinder, NULL, call->object);
        if (pairs[i].unwinder == call->object) {
            pairs[i].libc = libc;
            pairs[i].stop = (_Unwind_Stop_Fn)*function;
            *function = (uintptr_t)stop;
            break;
        }
    }
    return HOOK_CROSSES;
}

/* With protection keys the unwinder lands in the runtime, which gives the handler its rights. */
enum hook_outcome hook_unwind_set_ip(struct call *call)
{
    /* A cage's exception never leaves it, and its unwinder has no other rights. */
    if (keys_are_on && !caged_runner()) {
        frame_check_all(context_current());
        thread_self()->jump.landing_pad = call->registers->arguments[1];
        call->registers->arguments[1] = (uintptr_t)arch_landing_pad;
    }
    return HOOK_CROSSES;
}
