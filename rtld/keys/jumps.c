#include "rtld/keys/jumps.h"

#include "rtld/core/object.h"
#include "rtld/core/violation.h"
#include "rtld/keys/keys.h"
#include "rtld/keys/returns.h"

static void check_destination(uintptr_t pc)
{
    const struct compartment *code = compartment_at(pc);
    const struct compartment *holder = role_holder(context_current()->role);
    if (code && code->is_confined && code != holder)
        violation_stop("policy forbids a jump that would run the code of %s with the rights of %s",
                       code->name, holder->name);
}

void keys_follow_jump(struct thread *thread, uintptr_t sp, uintptr_t pc)
{
    struct position position = position_of(thread, sp);
    if (keys_are_on && position.context && position.frame != position.context->top) {
        struct trusted_frame *next = position.context->top;
        while (frame_before(next) != position.frame)
            next = frame_before(next);
        returns_check(position.context, next);
    }
    follow_to(thread, position, pc);
    if (keys_are_on)
        check_destination(pc);
}

/* A stack pointer and a return address are the compartment's to choose, so they prove nothing. */
struct context *keys_follow_unseen(struct thread *thread, struct position position, uintptr_t pc)
{
    if (!keys_are_on)
        return follow_to(thread, position, pc);
    const struct compartment *before = role_holder(context_current()->role);
    struct context *context = follow_to(thread, position, before->is_confined ? 0 : pc);
    const struct compartment *after = role_holder(context->role);
    if (before != after && (before->is_confined || after->is_private))
        violation_stop("policy forbids a jump from %s into a frame of %s, other than by longjmp, "
                       "an exception or ucontext",
                       before->name, after->name);
    return context;
}

/* The new role may be unable to read the stack that the registers are on. */
void keys_resume(const struct registers *registers)
{
    if (!keys_are_on)
        arch_resume(registers);
    struct jump_state *jump = &thread_self()->jump;
    jump->registers = *registers;
    arch_resume_with_rights(&jump->registers, &roles[context_current()->role].rights);
}

enum hook_outcome hook_unwind_set_ip(struct call *call)
{
    if (keys_are_on) {
        returns_check_all(context_current());
        thread_self()->jump.landing_pad = call->registers->arguments[1];
        call->registers->arguments[1] = (uintptr_t)arch_landing_pad;
    }
    return HOOK_CROSSES;
}

void keys_land(struct registers *registers)
{
    struct thread *thread = thread_self();
    registers->pc = registers->saved.return_address = thread->jump.landing_pad;
    thread->jump.landing_pad = 0;
    if (!registers->pc)
        violation_stop("policy forbids landing with no exception under way");
    struct context *context = follow_to(thread, position_of(thread, registers->sp), registers->pc);
    context->current.tag = compartment_of(context->current)->word.tag;
    check_destination(registers->pc);
    keys_resume(registers);
}

/* An unwinder that is linked into its object jumps unseen, so the handler would get its rights. */
void keys_pass_crossing(void)
{
    const struct context *context = context_current();
    struct thread *thread = thread_self();
    if (!keys_are_on || compartment_of(context->current)->serves || context_is_outside(context))
        return;
    if (context->current.tag != TAG_OF_NOBODY)
        thread->jump.unwound = context->top;
    if (thread->jump.unwound <= context->bottom || thread->jump.unwound > context->top)
        return;
    const struct compartment *thrower = role_holder(context->role);
    const struct compartment *catcher = role_holder(thread->jump.unwound->caller_role);
    if (catcher != thrower && (catcher->is_confined || catcher->is_private || thrower->is_private))
        violation_stop("policy forbids an exception from %s into %s: the first has an unwinder of "
                       "its own, and must use libgcc_s",
                       thrower->name, catcher->name);
    thread->jump.unwound = frame_before(thread->jump.unwound);
}
