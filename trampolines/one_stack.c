#include "trampolines/one_stack.h"

#include "rtld/core/rights.h"

bool one_stack_is_on;

void one_stack_take_object(const struct object *object)
{
    one_stack_is_on |=
        !keys_are_on && (session->profile || (object->plan.flags & PLAN_IS_SANITIZER));
}

bool one_stack_keeps_callee(struct context *context)
{
    if (context->is_floating || word_stack_index(context->current) != STACK_NATIVE)
        return false;
    /* The callee may be restricted, and the quick path tells that by the stack. */
    context->stacks[STACK_NATIVE].quick_limit = NEVER_QUICK;
    return true;
}

bool one_stack_spares_crossing(const struct call *call, const struct compartment *callee)
{
    return (call->caller->word.tag & callee->word.tag & TAG_IS_UNCHECKED) &&
           text_after(object_function_name(call->object, call->body), "__asan_");
}
