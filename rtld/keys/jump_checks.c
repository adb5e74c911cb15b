#include "rtld/keys/jump_checks.h"

#include "rtld/core/object.h"
#include "rtld/core/rights.h"
#include "rtld/core/violation.h"

/* If confining it was the idea of `cloison learn`, that gives the idea up and goes on. */
static bool is_given_up(const struct compartment *confined)
{
    if (session->learns_confinement)
        violation_note(DENIED_OUTRIGHT, confined->name, "",
                       "control enters or leaves it by a jump that Cloison does not see", "");
    return session->learns_confinement;
}

void keys_check_destination(uintptr_t pc)
{
    const struct compartment *code = compartment_at(pc);
    const struct compartment *holder = role_holder(context_current()->role);
    if (code && code->is_confined && code != holder && !is_given_up(code))
        violation_stop("policy forbids a jump that would run the code of %s with the rights of %s",
                       code->name, holder->name);
}

/* A stack pointer and a return address are the compartment's to choose, so they prove nothing. */
void keys_check_unseen_jump(const struct compartment *from, const struct compartment *to)
{
    if (from != to && (from->is_confined || to->is_private) && !is_given_up(from))
        violation_stop("policy forbids a jump from %s into a frame of %s, other than by longjmp, "
                       "an exception or ucontext",
                       from->name, to->name);
}

/* An unwinder that is linked into its object jumps unseen, so the handler would get its rights. */
const struct trusted_frame *keys_pass_crossing(void)
{
    const struct context *context = context_current();
    struct thread *thread = thread_self();
    if (!keys_are_on || compartment_of(context->current)->serves || context_is_outside(context))
        return NULL;
    if (context->current.tag != TAG_OF_NOBODY)
        thread->jump.unwound = context->top;
    if (thread->jump.unwound <= context->bottom || thread->jump.unwound > context->top)
        return NULL;
    const struct compartment *thrower = role_holder(context->role);
    const struct compartment *catcher = role_holder(thread->jump.unwound->caller_role);
    if (catcher != thrower &&
        (catcher->is_confined || catcher->is_private || thrower->is_private) &&
        !is_given_up(catcher))
        violation_stop("policy forbids an exception from %s into %s: the first has an unwinder of "
                       "its own, and must use libgcc_s",
                       thrower->name, catcher->name);
    struct trusted_frame *passed = thread->jump.unwound;
    thread->jump.unwound = frame_before(passed);
    return passed;
}
