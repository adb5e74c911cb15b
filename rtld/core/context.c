#include "rtld/core/context.h"

#include "rtld/core/memory.h"
#include "rtld/core/rights.h"
#include "rtld/core/shortage.h"

#define TABLE_BYTES                                                                                \
    align_up(sizeof(struct context) + MOST_STACKS * sizeof(struct stack), PAGE_BYTES)

int frames_key;

size_t context_size(size_t frame_count)
{
    return TABLE_BYTES + align_up(frame_count * sizeof(struct trusted_frame), PAGE_BYTES) +
           PAGE_BYTES;
}

void context_create(struct context *context, size_t frame_count, size_t stack_size)
{
    uintptr_t guard = (uintptr_t)context + context_size(frame_count) - PAGE_BYTES;
    /*
     * Floating contexts can outnumber mappings, so they take guard regions. Other contexts do not,
     * since GDB stops dumping a mapping at one.
     */
    if (context->is_floating ? !memory_install_guard(guard, PAGE_BYTES)
                             : sys(mprotect, guard, PAGE_BYTES, PROT_NONE) != 0)
        refuse("cannot make a Trusted Stack: %s", shortage_cause());
    context->self = context;
    context->top = context->bottom = (struct trusted_frame *)((char *)context + TABLE_BYTES);
    context->end = (struct trusted_frame *)guard;
    if (keys_are_on)
        memory_set_key((uintptr_t)context->bottom, guard, PROT_READ | PROT_WRITE, frames_key);
    context->stack_size = align_up(stack_size, PAGE_BYTES);
    context->stack_reserve = context->stack_size + STACK_GUARD_BYTES;
    context->stacks[STACK_FOREIGN].quick_limit = NEVER_QUICK;
}

void context_unwind(struct context *context, const struct trusted_frame *frame)
{
    while (context->top > frame) {
        struct trusted_frame *top = context->top;
        union compartment_word lowered =
            frame_flags(top) & FRAME_SIGNAL ? top->callee : top->caller;
        if (keys_are_on && (frame_flags(top) & FRAME_SIGNAL))
            own_stack_give_back(thread_self(),
                                __atomic_exchange_n(&top->waiting, NULL, __ATOMIC_RELAXED));
        context->current.all = top->caller.all;
        if (keys_are_on)
            context->role = top->caller_role;
        IN_ORDER();
        context_stack(context, lowered)->top = top->caller_top & ~(uintptr_t)FRAME_TOP_FLAGGED;
        IN_ORDER();
        context->top = frame_before(top);
        IN_ORDER();
    }
}

struct trusted_frame *context_frame_of(struct context *context, uintptr_t sp)
{
    union compartment_word callee = context->current;
    for (struct trusted_frame *frame = context->top; frame; frame = frame_before(frame)) {
        const struct stack *stack = context_stack(context, callee);
        if (sp >= stack->low && sp <= frame->callee_sp + RETURN_ADDRESS_BYTES &&
            stack_holds(stack, frame->callee_sp))
            return frame;
        if (frame == context->bottom)
            break;
        callee = frame->caller;
    }
    return NULL;
}

struct trusted_frame *context_frame_after(const struct context *context,
                                          const struct trusted_frame *frame)
{
    struct trusted_frame *next = context->top;
    while (frame_before(next) != frame)
        next = frame_before(next);
    return next;
}

bool context_has_frame(const struct context *context, uintptr_t address)
{
    return address >= (uintptr_t)context->bottom && address <= (uintptr_t)context->top &&
           address % sizeof(struct trusted_frame) == 0;
}
