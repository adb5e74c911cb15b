/* What the POSIX thread functions must know of compartments' stacks. clone.c starts the threads. */
#include <pthread.h>

#include "rtld/core/lock.h"
#include "rtld/core/rights.h"
#include "trampolines/crossing.h"
#include "trampolines/stacks.h"

/* What thrd_create passes for attributes. */
#define C11_THREAD (-1)

typedef int get_size_function(const pthread_attr_t *, size_t *);
typedef int get_stack_function(const pthread_attr_t *, void **, size_t *);
typedef int set_stack_function(pthread_attr_t *, void *, size_t);
typedef int get_attributes_function(pthread_t, pthread_attr_t *);

/* A program that supplies a stack expects its thread's function to run there; keys cannot allow
 * that. */
enum hook_outcome hook_pthread_create(struct call *call)
{
    const pthread_attr_t *attributes = (const pthread_attr_t *)call->registers->arguments[1];
    const struct compartment *starter = compartment_at(call->registers->arguments[2]);
    static const pthread_attr_t defaults;
    struct thread_plan plan = {0};
    attributes = attributes && (intptr_t)attributes != C11_THREAD ? attributes : &defaults;
    rights_close();
    ((get_size_function *)object_known_body(call->object, KNOWN_ATTR_GETSTACKSIZE))(
        attributes, &plan.stack_size);
    void *low;
    size_t size;
    ((get_stack_function *)object_known_body(call->object, KNOWN_ATTR_GETSTACK))(attributes, &low,
                                                                                 &size);
    rights_open();
    if ((uintptr_t)low + size != 0 && starter && !keys_are_on)
        plan.stack_owner = starter->word;
    thread_self()->next_child = plan;
    return HOOK_CROSSES;
}

static int attributes_for(pthread_t id, pthread_attr_t *attributes, const struct compartment *asker,
                          const struct object *libc)
{
    int error =
        ((get_attributes_function *)object_known_body(libc, KNOWN_PTHREAD_GETATTR))(id, attributes);
    if (error)
        return error;
    struct stack stack = {0};
    rights_open();
    uint64_t mask = runtime_lock();
    struct thread *thread = thread_find(id);
    if (thread && word_stack_index(asker->word) != thread->home->given_stack)
        stack = *stacks_make(thread->home, asker->word);
    runtime_unlock(mask);
    rights_close();
    if (!stack.high)
        return 0;
    return ((set_stack_function *)object_known_body(libc, KNOWN_ATTR_SETSTACK))(
        attributes, (void *)stack.low, stack.high - stack.low);
}

/* The answer describes the stack that the asking compartment has on that thread. */
enum hook_outcome hook_pthread_getattr(struct call *call)
{
    call->registers->arguments[2] =
        (uintptr_t)(call->caller->serves ? role_holder(context_current()->role) : call->caller);
    call->registers->arguments[3] = (uintptr_t)call->object;
    call->registers->pc = (uintptr_t)attributes_for;
    return HOOK_CROSSES;
}
