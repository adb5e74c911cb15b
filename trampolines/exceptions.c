#include "trampolines/exceptions.h"

#include <unwind.h>

#include "rtld/core/frame_check.h"
#include "rtld/core/object.h"
#include "rtld/core/rights.h"
#include "rtld/core/syscall_filter.h"
#include "rtld/core/violation.h"
#include "rtld/keys/caged.h"
#include "rtld/keys/jump_checks.h"
#include "trampolines/crossing.h"
#include "trampolines/floating.h"
#include "trampolines/follow.h"
#include "trampolines/handlers.h"

void exceptions_land(uintptr_t exception, uintptr_t selector)
{
    struct thread *thread = thread_self();
    uint32_t thrower = context_current()->role;
    struct registers registers = registers_for_landing(exception, selector);
    registers.saved = thread->own_stack->saved;
    registers.sp = thread->own_stack->caller_sp;
    registers.pc = registers.saved.return_address = thread->jump.landing_pad;
    if (!registers.pc)
        violation_stop("policy forbids landing with no exception under way");
    struct context *context = follow_to(thread, position_of(thread, registers.sp), registers.pc);
    /* A signal's handler may throw into the code that it interrupted, if that has fewer rights. */
    if (roles_are_apart(thrower, context->role) &&
        (role_holder(thrower)->is_confined || role_holder(context->role)->is_private))
        violation_stop(
            "policy forbids an exception from %s to land in %s, having passed no crossing",
            role_holder(thrower)->name, role_holder(context->role)->name);
    thread->jump.landing_pad = 0;
    context->current.tag = compartment_of(context->current)->word.tag;
    keys_check_destination(registers.pc);
    rights_resume(&registers);
}

static bool has_callee_at(const struct trusted_frame *frame, uintptr_t sp)
{
    return sp == frame->callee_sp + RETURN_ADDRESS_BYTES;
}

/* The cage that made this call, or that was interrupted to call this handler; or NULL. */
static const struct compartment *cage_behind(const struct trusted_frame *frame)
{
    if (role_holder(frame->caller_role)->is_caged)
        return role_holder(frame->caller_role);
    const struct trusted_frame *signal = frame_flags(frame) & FRAME_SIGNAL ? frame : frame - 1;
    return frame_flags(signal) & FRAME_SIGNAL ? caged_around(signal->caller_sp, signal->caller_role)
                                              : NULL;
}

/*
 * The unwinder would follow what a caged compartment has put on its stack, with others' rights.
 * From a signal's handler or a coroutine, it can come to the crossings of another context.
 */
static void keep_out_of_cages(const struct context *context, uintptr_t sp)
{
    const struct compartment *cage = caged_runner();
    for (uint32_t next = 0; context; next++) {
        bool is_last = !sp && next;
        for (struct trusted_frame *frame = context->top; frame > context->bottom;
             frame = frame_before(frame)) {
            is_last |= has_callee_at(frame, sp);
            if (!cage && (!sp || has_callee_at(frame, sp)))
                cage = cage_behind(frame);
        }
        context = is_last ? NULL : next ? floating_numbered(next) : thread_self()->home;
    }
    if (cage)
        violation_stop("policy forbids an exception or a cancellation to pass through %s, which is "
                       "caged",
                       cage->name);
}

/* The newest call by which the running role was entered from one that is kept apart, or NULL. */
static struct trusted_frame *way_out(const struct context *context)
{
    struct trusted_frame *frame = context->top;
    while (frame > context->bottom &&
           !(frame_is_call(context, frame) && roles_are_apart(context->role, frame->caller_role)))
        frame = frame_before(frame);
    return frame > context->bottom ? frame : NULL;
}

/* Runs as if the caller had called it. The thrower's search has found a handler, unless it lied. */
static void raise_again(void *exception, void (*raise)(void *))
{
    raise(exception);
    __builtin_trap();
}

/* Returns if there is no shared unwinder. */
static void raise_in_caller(struct context *context, struct trusted_frame *frame,
                            uintptr_t exception, uintptr_t type)
{
    const struct object *unwinder = object_defining(KNOWN_UNWIND_RETHROW);
    if (!unwinder)
        return;
    rights_require(exception, sizeof(struct _Unwind_Exception), true);
    frame_check_all(context);
    uintptr_t handler_sp = ((const struct _Unwind_Exception *)exception)->private_2;
    if (type && !has_callee_at(frame, handler_sp))
        handlers_note(frame, type, handler_sp);
    context_unwind(context, frame);
    crossing_leave_for(
        &(struct registers){.arguments = {exception, object_known(unwinder, KNOWN_UNWIND_RETHROW)},
                            .pc = (uintptr_t)raise_again});
}

/*
 * Otherwise the unwinder goes on, on the callee's stack, and later jumps to the handler without
 * telling us. So the frame is not popped here. With no tag, whatever gate is reached next goes to
 * look.
 */
bool exceptions_meet_crossing(uintptr_t sp, uintptr_t exception, uintptr_t type)
{
    struct context *context = context_current();
    if (keys_have_cages)
        keep_out_of_cages(context, sp);
    /* The unwinder is about to read the frame, and would fault. */
    const struct object *running = compartment_of(context->current)->object;
    if (context->role % 2 && running && object_known(running, KNOWN_UNWIND_GET_CFA))
        context->role |= UNWINDING_ROLES;
    struct trusted_frame *last = keys_are_on ? way_out(context) : NULL;
    if (!exception)
        return type && last && has_callee_at(last, sp) && handlers_are_known(last, type);
    const struct trusted_frame *passed = keys_pass_crossing();
    if (last && (last == passed || has_callee_at(last, sp)))
        raise_in_caller(context, last, exception, type);
    bool may_check_handler = compartments_have_rules() || syscall_filter_is_on;
    context->current.tag &= may_check_handler ? TAG_OF_NOBODY : TAG_IS_UNCHECKED;
    return false;
}

/* The Itanium ABI puts it in a header before the unwinder's, if the class ends in "C++" and 0. */
static uintptr_t type_of(_Unwind_Exception_Class class, const struct _Unwind_Exception *exception)
{
    return (uint32_t) class == 0x432b2b00 ? ((const uintptr_t *)exception)[-EXCEPTION_TYPE_WORDS]
                                          : 0;
}

_Unwind_Reason_Code crossing_personality(int version, _Unwind_Action actions,
                                         _Unwind_Exception_Class class,
                                         struct _Unwind_Exception *exception,
                                         struct _Unwind_Context *frame)
{
    (void)version;
    uintptr_t thrown = actions & _UA_CLEANUP_PHASE ? (uintptr_t)exception : 0;
    if (!keys_are_on) {
        exceptions_meet_crossing(0, thrown, 0);
        return _URC_CONTINUE_UNWIND;
    }
    const struct object *unwinder = object_at((uintptr_t)__builtin_return_address(0));
    uintptr_t (*get_sp)(struct _Unwind_Context *) =
        unwinder ? (void *)object_known_body(unwinder, KNOWN_UNWIND_GET_CFA) : NULL;
    return arch_enter(get_sp ? get_sp(frame) : 0, thrown, type_of(class, exception),
                      ENTRY_MEET_CROSSING)
               ? _URC_HANDLER_FOUND
               : _URC_CONTINUE_UNWIND;
}
