#include "rtld/keys/entry.h"

#include "rtld/keys/destructors.h"
#include "rtld/keys/faults.h"
#include "rtld/keys/lending.h"
#include "rtld/keys/regions.h"

/* An unconfined library would touch any memory for a confined one, so it gets only those rights. */
static bool may_lend(uintptr_t body, uint32_t role)
{
    return gate_compartment(body)->borrows_rights && (roles[role].flags & ROLE_IS_CONFINED) &&
           role_holder(role)->object != gate_part_of(body)->object;
}

/* A function that it does not export is a callback, which it chose to hand out. */
bool keys_would_lend(uintptr_t body, uint32_t role)
{
    return may_lend(body, role) && (gate_record_of(body)->traits & GATE_KEEPS_RIGHTS);
}

/* Whether a new thread is calling its function, itself or by way of the C++ runtime. */
static bool starts_thread(const struct context *context)
{
    struct thread *thread = thread_self();
    const struct trusted_frame *frame = context->top;
    while (frame > context->bottom && !(frame_flags(frame) & FRAME_SIGNAL) &&
           compartment_of(frame->caller)->serves)
        frame--;
    if (frame > context->bottom || context != thread->home ||
        !compartment_of(context->current)->serves)
        return false;
    bool is_first = !thread->has_called;
    thread->has_called = true;
    return is_first || context->top > context->bottom;
}

struct keyed_entry keys_enter(const struct call *call, uint32_t registrant)
{
    const struct context *context = context_current();
    const struct compartment *callee = gate_compartment(call->body);
    uint8_t traits = gate_record_of(call->body)->traits;
    if (traits & GATE_TAKES_DESTRUCTOR)
        destructors_note(call->registers);
    struct keyed_entry entry = {.callee = callee->word};
    uint32_t lender = registrant ? registrant & ~1U : context->role;
    /* A thread works for whoever it was started for, whichever library's function it runs. */
    bool borrows = starts_thread(context) ? may_lend(call->body, lender &= ~1U)
                                          : keys_would_lend(call->body, lender);
    /* A confined role gains nothing by a function that has no state (runtime_data.h). */
    bool keeps_role = callee->serves && (traits & GATE_KEEPS_RIGHTS) &&
                      (roles[context->role].flags & ROLE_IS_CONFINED);
    entry.role = borrows                        ? lender
                 : registrant && callee->serves ? registrant
                 : keeps_role                   ? context->role
                                                : role_on_entering(context->role, callee);
    /* Code that works with a client's rights can use only that client's stack. */
    if (caged_runner() && callee->serves)
        entry.callee = word_on_stack(callee->word, STACK_NATIVE);
    else if (callee->serves || borrows)
        entry.callee = word_on_stack(callee->word, word_stack_index(role_holder(entry.role)->word));
    else if (gate_record_of(call->body)->oddities & GATE_IS_DIVERTED)
        entry.callee = lending_stack_for(callee->word, entry.role, call->body);
    size_t stack = word_stack_index(context->current);
    /* The trampoline writes down to about this word with all rights. The kernel may write over it.
     */
    uintptr_t probe = call->registers->sp - 2 * sizeof(struct registers);
    entry.shares_signal_stack = stack == STACK_SIGNAL && keys_may_write(probe, entry.role);
    /* Anyone can write the native stack. */
    entry.needs_frame_check = stack == STACK_NATIVE ||
                              (!callee->serves && (roles[entry.role].flags & ROLE_WRITES_STACKS));
    return entry;
}
