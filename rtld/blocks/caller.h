/* Steps out of the frames that lie between the allocator and a block's site. */
#ifndef BLOCKS_CALLER_H
#define BLOCKS_CALLER_H

#include "rtld/core/unwind.h"

struct caller {
    struct unwinding at;
    union compartment_word word;
    struct trusted_frame *entry; /* The crossing that it runs under. */
};

static inline struct caller caller_of(struct trusted_frame *frame)
{
    return (struct caller){unwind_caller_of(frame), frame->caller, frame_before(frame)};
}

/* For a call that has pushed no trusted frame. `sp` is at the return address. */
static inline struct caller caller_at(uintptr_t sp, uintptr_t fp)
{
    const struct context *context = context_current();
    return (struct caller){
        {*(const uintptr_t *)sp, sp + RETURN_ADDRESS_BYTES, fp}, context->current, context->top};
}

/* Goes on to the caller's caller. It reads only the stack that lies under the crossing. */
static inline bool caller_step(struct caller *caller, const struct plan_saves *saves)
{
    const struct stack *stack = context_stack(context_current(), caller->word);
    uintptr_t last = caller->entry->callee_sp;
    return stack_holds(stack, caller->at.sp) && stack_holds(stack, last) &&
           unwind_step(&caller->at, saves, last);
}

#endif
