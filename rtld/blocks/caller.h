/* Steps out of the frames that lie between the allocator and a block's site. */
#ifndef BLOCKS_CALLER_H
#define BLOCKS_CALLER_H

#include "rtld/core/open_gates.h"
#include "rtld/core/rights.h"
#include "rtld/core/unwind.h"

struct caller {
    struct unwinding at;
    union compartment_word word;
    struct trusted_frame *entry; /* The crossing that it runs under. */
    uintptr_t last;              /* Its stack has no return address above this. */
};

static inline struct caller caller_of(struct trusted_frame *frame)
{
    return (struct caller){unwind_caller_of(frame), frame->caller, frame_before(frame),
                           frame_before(frame)->callee_sp};
}

/* For a call that has pushed no trusted frame. `sp` is at the return address. */
static inline struct caller caller_at(uintptr_t sp, uintptr_t fp)
{
    struct context *context = context_current();
    return (struct caller){{*(const uintptr_t *)sp, sp + RETURN_ADDRESS_BYTES, fp},
                           context->current,
                           context->top,
                           context_stack(context, context->current)->top - RETURN_ADDRESS_BYTES};
}

static inline bool caller_is_bounded(const struct caller *caller)
{
    const struct stack *stack = context_stack(context_current(), caller->word);
    return stack_holds(stack, caller->at.sp) && stack_holds(stack, caller->last);
}

/* Goes on to the caller's caller. It reads only the stack that lies under the crossing. */
static inline bool caller_step(struct caller *caller, const struct plan_saves *saves)
{
    return caller_is_bounded(caller) && unwind_step(&caller->at, saves, caller->last);
}

static inline bool caller_step_by_rule(struct caller *caller, union unwind_rule rule)
{
    return caller_is_bounded(caller) && unwind_by_rule(&caller->at, rule, caller->last);
}

/*
 * Steps out of the C++ runtime's passing functions, so that the site is the call into it, as if
 * that had crossed. Outside the runtime, returns false if that needs a rule or a stack that is not
 * known.
 */
static inline __attribute__((always_inline)) bool caller_leave_passing(struct caller *caller,
                                                                       bool is_inside)
{
    const struct object *runtime = open_gates_passing;
    while (runtime && object_holds(runtime, caller->at.pc)) {
        uintptr_t last = caller->last;
        bool is_bounded = caller_is_bounded(caller);
        union unwind_rule rule;
        if (!(unwind_recall(caller->at.pc, &rule) && is_bounded)) {
            if (!is_inside)
                return false;
            rule = unwind_find_rule(caller->at.pc);
        }
        /* A coroutine's stack has no known end, and the caller may have made its address up. */
        if (!is_bounded) {
            last = caller->at.sp + rule.offset;
            rule.frame_pointer_slot = 0;
            if (rule.is_from_fp)
                break;
            rights_require(last - RETURN_ADDRESS_BYTES, RETURN_ADDRESS_BYTES, false);
        }
        if (!unwind_by_rule(&caller->at, rule, last))
            break;
    }
    return true;
}

#endif
