#include "rtld/core/own_stack.h"

#include "rtld/core/memory.h"
#include "rtld/core/thread.h"

/* The largest frames hold a few paths. */
#define GUARD_BYTES (32 * 1024UL)

struct own_stack *own_stack_take(struct thread *thread)
{
    struct own_stack *stack = __atomic_exchange_n(&thread->spare_own_stack, NULL, __ATOMIC_RELAXED);
    char *low = stack ? NULL : sys_allocate(OWN_STACK_BYTES);
    if (!low)
        return stack;
    memory_hide((uintptr_t)low, OWN_STACK_BYTES);
    stack = (struct own_stack *)(low + OWN_STACK_BYTES) - 1;
    if (sys(mprotect, low, GUARD_BYTES, PROT_NONE) == 0)
        return stack;
    own_stack_unmap(stack);
    return NULL;
}

void own_stack_give_back(struct thread *thread, struct own_stack *stack)
{
    if (stack)
        own_stack_unmap(__atomic_exchange_n(&thread->spare_own_stack, stack, __ATOMIC_RELAXED));
}

void own_stack_unmap(struct own_stack *stack)
{
    if (stack)
        sys(munmap, own_stack_low(stack), OWN_STACK_BYTES);
}
