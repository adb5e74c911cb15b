#include "trampolines/stacks.h"

#include "rtld/core/frame_check.h"
#include "rtld/core/lock.h"
#include "rtld/core/memory.h"
#include "rtld/core/shortage.h"
#include "rtld/keys/regions.h"
#include "trampolines/floating.h"

#define STACK_AREA_BYTES (256UL << 30)
/* Tops at one offset in their pages would all fall into one set of the processor's cache. */
#define TOP_STAGGER_BYTES 192
#define TOP_STAGGER_STEPS 13
_Static_assert(TOP_STAGGER_BYTES > sizeof(struct registers), "rights_take_registers relies on it");

static size_t index_of(const struct context *context, const struct stack *stack)
{
    return (size_t)(stack - context->stacks);
}

static int protection_of(size_t index)
{
    return PROT_READ | PROT_WRITE | (compartment_of_stack(index)->executable_stack ? PROT_EXEC : 0);
}

/* With keys, the top `in_use` bytes stay as they are, and the rest closed until put_to_use. */
static bool open_stack(const struct context *context, size_t index, uintptr_t high, size_t in_use)
{
    size_t size = context->stack_size;
    return keys_are_on
               ? !sys(pkey_mprotect, high - size, size - in_use, PROT_READ | PROT_WRITE, hidden_key)
               : !sys(mprotect, high - size, size, protection_of(index));
}

/*
 * Among the libraries, stacks would leave one that is loaded later no room for its gates within
 * their reach. So they go further down, unless the program has taken those addresses.
 */
static uintptr_t next_place(size_t size)
{
    static size_t asked;
    uintptr_t top = align_down((uintptr_t)&asked, PAGE_BYTES) - STACK_AREA_BYTES;
    return top - __atomic_add_fetch(&asked, size, __ATOMIC_RELAXED) % STACK_AREA_BYTES;
}

/* The high end, or 0. */
static uintptr_t map_stack(const struct context *context, size_t index)
{
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
    size_t reserve = context->stack_reserve;
    bool is_one_mapping = context->is_floating && !keys_are_on;
    uintptr_t start =
        (uintptr_t)sys_map(next_place(reserve), reserve,
                           is_one_mapping ? protection_of(index) : PROT_NONE, flags, -1, 0);
    bool is_ready =
        start && (is_one_mapping ? memory_install_guard(start, reserve - context->stack_size)
                                 : open_stack(context, index, start + reserve, 0));
    return is_ready ? start + reserve : 0;
}

static void put_to_use(const struct context *context, struct stack *stack)
{
    size_t index = index_of(context, stack);
    const struct compartment *owner = compartment_of_stack(index);
    uintptr_t low = stack->high - context->stack_size;
    region_take(owner->stack_region, low, context->stack_size, protection_of(index));
    stack->low = low;
    stack->quick_limit = owner->is_never_quick ? NEVER_QUICK : low;
}

struct stack *stacks_make(struct context *context, union compartment_word word)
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
    put_to_use(context, stack);
    __sync_bool_compare_and_swap(&stack->top, 0,
                                 stack->high - (index % TOP_STAGGER_STEPS + 1) * TOP_STAGGER_BYTES);
    return stack;
}

static bool is_ours(const struct context *context, size_t index)
{
    return index != context->given_stack && context->stacks[index].high;
}

struct stack stacks_release(struct thread *thread, uintptr_t spare)
{
    struct context *context = thread->home;
    floating_forget_thread(thread);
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
    frame_check_release(context);
    return spared;
}

static void resize(struct context *context, size_t stack_size)
{
    size_t most = context->stack_reserve - STACK_GUARD_BYTES, before = context->stack_size;
    if (stack_size > context->stack_size)
        context->stack_size = stack_size < most ? align_up(stack_size, PAGE_BYTES) : most;
    for (size_t i = STACK_NATIVE; i < compartment_stack_count(); i++)
        if (is_ours(context, i) && open_stack(context, i, context->stacks[i].high, before))
            put_to_use(context, &context->stacks[i]);
}

/* Gives back the address space that the stacks were to grow into. */
static void drop_reserves(struct context *context)
{
    size_t reserve = context->stack_reserve, kept = context->stack_size + STACK_GUARD_BYTES;
    context->stack_reserve = kept;
    for (size_t i = STACK_NATIVE; reserve > kept && i < compartment_stack_count(); i++)
        if (is_ours(context, i))
            sys(munmap, context->stacks[i].high - reserve, reserve - kept);
}

void stacks_refresh(void)
{
    uint64_t mask = runtime_lock();
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        resize(thread->home, thread->is_first ? thread_default_stack_size() : 0);
        if (sys_limit(RLIMIT_AS) != RLIM_INFINITY) {
            drop_reserves(thread->home);
            thread_fit_limit(thread);
        }
    }
    runtime_unlock(mask);
}
