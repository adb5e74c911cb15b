/* The functions of cloison.h. With the dl_c18n ones, an unwinder walks the Trusted Stack. */

#include "libc-hooks/hooks.h"
#include "rtld/core/rights.h"
#include "rtld/core/violation.h"
#include "rtld/heap/heap.h"
#include "trampolines/access.h"

/* The outside context has no frames, and gives NULL. */
static struct trusted_frame *frame_of_handle(const struct call *call, uintptr_t handle)
{
    struct context *context = context_current();
    if (handle && (context_is_outside(context) || !context_has_frame(context, handle)))
        violation_stop("%s passed %s a handle that is not on the Trusted Stack", call->caller->name,
                       object_function_name(call->object, call->body));
    return (struct trusted_frame *)handle;
}

static bool has_caller(const struct trusted_frame *frame)
{
    return frame && frame != context_current()->bottom;
}

/* A signal's frame is not a call, and unwinders pass it by the kernel's own. */
static struct trusted_frame *older_call(struct trusted_frame *frame)
{
    do
        frame = frame_before(frame);
    while (frame_flags(frame) & FRAME_SIGNAL);
    return frame;
}

static uintptr_t get_trusted_stack(uintptr_t pc)
{
    struct context *context = context_current();
    struct trusted_frame *top = context_is_outside(context) ? NULL : context->top;
    return (uintptr_t)(pc == trampolines.landing && has_caller(top) ? frame_before(top) : top);
}

static void unwind_trusted_stack(const struct call *call, uintptr_t sp, struct trusted_frame *frame)
{
    struct context *context = context_current();
    struct trusted_frame *owner =
        context_is_outside(context) ? NULL : context_frame_of(context, sp);
    while (owner != frame && owner && (frame_flags(owner) & FRAME_SIGNAL))
        owner = frame_before(owner);
    if (owner != frame)
        violation_stop("%s asked to unwind to a stack pointer that is not its frame's",
                       call->caller->name);
    if (frame && frame != context->top) {
        uint32_t role = context->role;
        context_unwind(context, frame);
        context->current.tag = TAG_OF_NOBODY;
        /* The unwinder has yet to jump, and would meanwhile have the rights of the target frame. */
        if (role != context->role && keys_are_on)
            violation_stop("%s cannot unwind out of a crossing while protection keys are in use",
                           call->caller->name);
    }
}

/* The words of struct dl_c18n_compart_state. */
struct caller_state {
    struct saved_registers saved;
    uintptr_t sp, earlier_top;
};

static uintptr_t pop_trusted_stack(struct caller_state *state, struct trusted_frame *frame)
{
    if (!has_caller(frame))
        return 0;
    rights_require((uintptr_t)state, sizeof *state, true);
    struct saved_registers blank = {.return_address = frame->saved.return_address};
    bool is_secret = keys_are_on && role_is_kept_from(context_current()->role, frame->caller_role);
    *state = (struct caller_state){is_secret ? blank : frame->saved,
                                   frame->caller_sp + RETURN_ADDRESS_BYTES,
                                   frame->caller_top & ~(uintptr_t)FRAME_TOP_FLAGGED};
    return (uintptr_t)older_call(frame);
}

enum hook_outcome hook_trusted_stack(struct call *call)
{
    enum known_function which = gate_record_of(call->body)->hook;
    const uintptr_t *arguments = call->registers->arguments;
    uintptr_t result = 0;
    access_require_grant(call);
    if (which == KNOWN_GET_TRUSTED_STACK) {
        result = get_trusted_stack(arguments[0]);
    } else {
        struct trusted_frame *frame = frame_of_handle(call, arguments[1]);
        if (which == KNOWN_UNWIND_TRUSTED_STACK)
            unwind_trusted_stack(call, arguments[0], frame);
        else if (which == KNOWN_IS_TRAMPOLINE)
            result = has_caller(frame) && arguments[0] == trampolines.landing;
        else
            result = pop_trusted_stack((void *)arguments[0], frame);
    }
    return hook_answer(call, result);
}

enum hook_outcome hook_shared_alloc(struct call *call)
{
    const char *name = (const char *)call->registers->arguments[1];
    if (!keys_are_on || !name)
        return HOOK_CROSSES;
    rights_require((uintptr_t)name, 1, false);
    const struct compartment *peer = compartment_named(name);
    void *block = peer ? heap_allocate_shared(call->registers->arguments[0], peer,
                                              call->registers->saved.return_address)
                       : NULL;
    return hook_answer(call, (uintptr_t)block);
}

enum hook_outcome hook_current(struct call *call)
{
    return hook_answer(call, (uintptr_t)call->caller->name);
}

enum hook_outcome hook_trampoline_target(struct call *call)
{
    uintptr_t address = call->registers->arguments[0];
    const struct object *object = object_with_stub(address);
    const struct plan_gate *gate = object ? object_gate_at(object, address) : NULL;
    uintptr_t function = gate ? object->base + gate->function : 0;
    if (object)
        object_each_row (start, object, PLAN_STARTS, struct plan_start)
            if (object_way_in(object, start) == address)
                function = object->base + start->function;
    return hook_answer(call, function);
}
