/* Exceptions through a crossing, and the dl_c18n functions of cloison.h. */
#include <cloison.h>
#include <unwind.h>

#include "libc-hooks/hooks.h"
#include "rtld/core/access.h"
#include "rtld/core/object.h"
#include "rtld/core/violation.h"
#include "rtld/keys/jumps.h"
#include "rtld/keys/keys.h"
#include "trampolines/follow.h"

/*
 * The unwinder still runs on the callee's stack, and later jumps to the handler without telling us.
 * So the frame is not popped here. With no tag, whatever gate is reached next goes to look.
 */
_Unwind_Reason_Code crossing_personality(int version, _Unwind_Action actions)
{
    (void)version;
    if (actions & _UA_CLEANUP_PHASE) {
        keys_open();
        keys_pass_crossing();
        context_current()->current.tag = TAG_OF_NOBODY;
        keys_close();
    }
    return _URC_CONTINUE_UNWIND;
}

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
        /* Its caller has yet to jump, and would meanwhile have the rights of the frame. */
        if (role != context->role && keys_are_on)
            violation_stop("%s cannot unwind out of a crossing while protection keys are in use",
                           call->caller->name);
    }
}

static uintptr_t pop_trusted_stack(struct dl_c18n_compart_state *state, struct trusted_frame *frame)
{
    if (!has_caller(frame))
        return 0;
    keys_require((uintptr_t)state, sizeof *state, true);
    state->fp = (void *)frame->saved.frame_pointer;
    state->pc = (void *)frame->saved.return_address;
    for (size_t i = 0; i < COUNT_OF(frame->saved.others); i++)
        state->regs[i] = (void *)frame->saved.others[i];
    state->sp = (void *)(frame->caller_sp + RETURN_ADDRESS_BYTES);
    state->osp = (void *)(frame->caller_top & ~(uintptr_t)FRAME_TOP_FLAGGED);
    return (uintptr_t)older_call(frame);
}

enum hook_outcome hook_trusted_stack(enum known_function which, struct call *call)
{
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
    registers_return(call->registers, result);
    return HOOK_STAYS;
}
