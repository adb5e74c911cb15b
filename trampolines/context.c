#include "trampolines/context.h"

#include "base/text.h"
#include "rtld/core/shortage.h"
#include "rtld/keys/regions.h"
#include "rtld/keys/returns.h"

#define TABLE_BYTES                                                                                \
    align_up(sizeof(struct context) + MOST_STACKS * sizeof(struct stack), PAGE_BYTES)
/* Larger than a page, for functions that do not probe their frames. */
#define STACK_GUARD_BYTES (64 * 1024UL)
/* Tops at one offset in their pages would all fall into one set of the processor's cache. */
#define TOP_STAGGER_BYTES 192
#define TOP_STAGGER_STEPS 13

size_t context_size(size_t frame_count)
{
    return TABLE_BYTES + align_up(frame_count * sizeof(struct trusted_frame), PAGE_BYTES) +
           PAGE_BYTES;
}

/* There can be more floating contexts than the kernel allows mappings, so theirs add none. */
static bool install_guard(uintptr_t start, size_t size)
{
    return sys(madvise, start, size, MADVISE_GUARD_INSTALL) == 0 ||
           sys(mprotect, start, size, PROT_NONE) == 0;
}

void context_create(struct context *context, size_t frame_count, size_t stack_size)
{
    uintptr_t guard = (uintptr_t)context + context_size(frame_count) - PAGE_BYTES;
    /* GDB stops dumping a mapping at the other kind of guard, so a home context has a plain one. */
    if (context->is_floating ? !install_guard(guard, PAGE_BYTES)
                             : sys(mprotect, guard, PAGE_BYTES, PROT_NONE) != 0)
        refuse("cannot make a Trusted Stack: %s", shortage_cause());
    context->self = context;
    context->top = context->bottom = (struct trusted_frame *)((char *)context + TABLE_BYTES);
    context->end = (struct trusted_frame *)guard;
    context->stack_size = align_up(stack_size, PAGE_BYTES);
    context->stack_reserve = context->stack_size + STACK_GUARD_BYTES;
    context->stacks[STACK_FOREIGN].quick_limit = NEVER_QUICK;
}

static size_t index_of(const struct context *context, const struct stack *stack)
{
    return (size_t)(stack - context->stacks);
}

static int protection_of(size_t index)
{
    return PROT_READ | PROT_WRITE | (compartment_of_stack(index)->executable_stack ? PROT_EXEC : 0);
}

/* The high end, or 0. */
static uintptr_t map_stack(const struct context *context, size_t index)
{
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
    size_t size = context->stack_size, reserve = context->stack_reserve;
    int first_protection = context->is_floating ? protection_of(index) : PROT_NONE;
    uintptr_t start = (uintptr_t)sys_map(0, reserve, first_protection, flags, -1, 0);
    if (!start)
        return 0;
    bool is_ready = context->is_floating
                        ? install_guard(start, reserve - size)
                        : sys(mprotect, start + reserve - size, size, protection_of(index)) == 0;
    return is_ready ? start + reserve : 0;
}

static void key_stack(const struct context *context, size_t index, uintptr_t high)
{
    region_take(compartment_of_stack(index)->stack_region, high - context->stack_size,
                context->stack_size, protection_of(index));
}

static void set_low(const struct context *context, struct stack *stack)
{
    stack->low = stack->high - context->stack_size;
    bool is_restricted = compartment_of_stack(index_of(context, stack))->is_restricted;
    stack->quick_limit = is_restricted ? NEVER_QUICK : stack->low;
}

struct stack *context_make_stack(struct context *context, union compartment_word word)
{
    struct stack *stack = context_stack(context, word);
    if (stack->top)
        return stack;
    size_t index = index_of(context, stack);
    if (!stack->high) {
        uintptr_t high = map_stack(context, index);
        if (!high)
            refuse("cannot make a stack of %lu KiB for %s: %s", context->stack_size / 1024,
                   compartment_of(word)->name, shortage_cause());
        if (!__sync_bool_compare_and_swap(&stack->high, 0, high))
            sys(munmap, high - context->stack_reserve, context->stack_reserve);
    }
    /* Whoever else is making it computes the same values. */
    key_stack(context, index, stack->high);
    set_low(context, stack);
    __sync_bool_compare_and_swap(&stack->top, 0,
                                 stack->high - index % TOP_STAGGER_STEPS * TOP_STAGGER_BYTES);
    return stack;
}

static bool is_ours(const struct context *context, size_t index)
{
    return index != context->given_stack && context->stacks[index].high;
}

struct stack context_release_stacks(struct context *context, uintptr_t spare)
{
    struct stack spared = {0};
    for (size_t i = STACK_NATIVE; i < compartment_stack_count(); i++) {
        uintptr_t high = context->stacks[i].high;
        struct stack mapping = {.low = high - context->stack_reserve, .high = high};
        if (is_ours(context, i))
            regions_forget(mapping.low, context->stack_reserve);
        if (is_ours(context, i) && stack_holds(&mapping, spare))
            spared = mapping;
        else if (is_ours(context, i))
            sys(munmap, mapping.low, context->stack_reserve);
    }
    returns_release(context);
    return spared;
}

void context_refresh_stacks(struct context *context, size_t stack_size)
{
    size_t most = context->stack_reserve - STACK_GUARD_BYTES;
    if (stack_size > context->stack_size)
        context->stack_size = stack_size < most ? align_up(stack_size, PAGE_BYTES) : most;
    for (size_t i = STACK_NATIVE; i < compartment_stack_count(); i++) {
        struct stack *stack = &context->stacks[i];
        if (is_ours(context, i) && sys(mprotect, stack->high - context->stack_size,
                                       context->stack_size, protection_of(i)) == 0) {
            key_stack(context, i, stack->high);
            set_low(context, stack);
        }
    }
}

void context_drop_reserves(struct context *context)
{
    size_t reserve = context->stack_reserve, kept = context->stack_size + STACK_GUARD_BYTES;
    context->stack_reserve = kept;
    for (size_t i = STACK_NATIVE; reserve > kept && i < compartment_stack_count(); i++)
        if (is_ours(context, i))
            sys(munmap, context->stacks[i].high - reserve, reserve - kept);
}

void context_unwind(struct context *context, const struct trusted_frame *frame)
{
    while (context->top > frame) {
        struct trusted_frame *top = context->top;
        union compartment_word lowered =
            frame_flags(top) & FRAME_SIGNAL ? top->callee : top->caller;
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

bool context_has_frame(const struct context *context, uintptr_t address)
{
    return address >= (uintptr_t)context->bottom && address <= (uintptr_t)context->top &&
           address % sizeof(struct trusted_frame) == 0;
}
