#include "rtld/keys/entry.h"

#include "rtld/keys/destructors.h"
#include "rtld/keys/faults.h"
#include "rtld/keys/runtime_data.h"

struct keyed_entry keys_enter(const struct call *call, uint32_t registrant)
{
    const struct context *context = context_current();
    const struct compartment *callee = gate_compartment(call->body);
    uint8_t traits = gate_record_of(call->body)->traits;
    if (traits & GATE_TAKES_DESTRUCTOR)
        destructors_note(call->registers);
    struct keyed_entry entry = {.callee = callee->word};
    entry.role = registrant && callee->serves
                     ? registrant
                     : runtime_data_role_for(callee, traits, call->registers->arguments[0]);
    /* What the C runtime leaves on its client's stack is as well guarded as the client's own. */
    if (callee->serves)
        entry.callee = word_on_stack(callee->word, word_stack_index(role_holder(entry.role)->word));
    size_t stack = word_stack_index(context->current);
    uintptr_t probe = 0;
    entry.shares_signal_stack =
        stack == STACK_SIGNAL && keys_may_write((uintptr_t)&probe, entry.role);
    /* Anyone can write the thread's own stack, and the runtime's frames under a signal's handler.
     */
    entry.needs_frame_check = stack == STACK_NATIVE || context->role == ROLE_OF_RUNTIME ||
                              (!callee->serves && (roles[entry.role].flags & ROLE_WRITES_STACKS));
    return entry;
}
