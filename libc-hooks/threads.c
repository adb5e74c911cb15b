/* What the POSIX thread functions must know of compartments' stacks. clone.c starts the threads. */
#include <pthread.h>

#include "libc-hooks/hooks.h"
#include "rtld/core/lock.h"
#include "rtld/core/rights.h"
#include "rtld/core/violation.h"
#include "rtld/keys/cage_threads.h"
#include "trampolines/one_stack.h"
#include "trampolines/stacks.h"

/* What thrd_create passes for attributes. */
#define C11_THREAD (-1)

typedef int get_size_function(const pthread_attr_t *, size_t *);
typedef int get_stack_function(const pthread_attr_t *, void **, size_t *);
typedef int set_stack_function(pthread_attr_t *, void *, size_t);
typedef int get_attributes_function(pthread_t, pthread_attr_t *);

static const pthread_attr_t defaults;

/* As a cage's checked call. With one join for each new thread, ended ones do not pile up. */
static int join_and_create(pthread_t *id, const pthread_attr_t *attributes, void *start,
                           void *argument, pthread_t ended, const struct object *libc)
{
    if (ended)
        ((int (*)(pthread_t, void **))object_known_body(libc, KNOWN_PTHREAD_JOIN))(ended, NULL);
    return ((int (*)(pthread_t *, const void *, void *, void *))object_known_body(
        libc, KNOWN_PTHREAD_CREATE))(id, attributes, start, argument);
}

/* libc would believe a cage's, which another of its threads could change. */
static void use_default_attributes(struct call *call, const pthread_attr_t *attributes,
                                   bool has_stack, struct thread_plan *plan)
{
    size_t default_size;
    int state;
    ((get_size_function *)object_known_body(call->object, KNOWN_ATTR_GETSTACKSIZE))(&defaults,
                                                                                    &default_size);
    ((int (*)(const void *, int *))object_known_body(call->object, KNOWN_ATTR_GETDETACHSTATE))(
        attributes, &state);
    if (has_stack || plan->stack_size > default_size)
        violation_stop(
            "policy forbids %s, which is caged, to start a thread on a stack that is its "
            "own or larger than the default",
            call->caller->name);
    plan->is_detached = state != PTHREAD_CREATE_JOINABLE;
    call->registers->arguments[1] = 0;
    call->registers->arguments[4] = cage_take_ended_thread();
    call->registers->arguments[5] = (uintptr_t)call->object;
    call->registers->pc = (uintptr_t)join_and_create;
}

/* A program that supplies a stack expects its thread's function to run there; keys cannot allow
 * that. */
enum hook_outcome hook_pthread_create(struct call *call)
{
    const pthread_attr_t *attributes = (const pthread_attr_t *)call->registers->arguments[1];
    const struct compartment *starter = compartment_at(call->registers->arguments[2]);
    struct thread_plan plan = {0};
    attributes = attributes && (intptr_t)attributes != C11_THREAD ? attributes : &defaults;
    rights_require((uintptr_t)attributes, sizeof *attributes, false);
    ((get_size_function *)object_known_body(call->object, KNOWN_ATTR_GETSTACKSIZE))(
        attributes, &plan.stack_size);
    void *low;
    size_t size;
    ((get_stack_function *)object_known_body(call->object, KNOWN_ATTR_GETSTACK))(attributes, &low,
                                                                                 &size);
    if ((uintptr_t)low + size != 0 && starter && !keys_are_on && !one_stack_is_on)
        plan.stack_owner = starter->word;
    if (caged_runner())
        use_default_attributes(call, attributes, (uintptr_t)low + size != 0, &plan);
    thread_self()->next_child = plan;
    return HOOK_CROSSES;
}

/* A stack's end and size in one word, both in pages. */
#define SIZE_BITS 24

uintptr_t threads_describe_stack(uintptr_t thread_pointer, uint16_t asker_id)
{
    struct stack stack = {0};
    uint64_t mask = runtime_lock();
    struct thread *thread = asker_id < compartment_count() ? thread_find(thread_pointer) : NULL;
    if (thread && word_stack_index(compartments[asker_id].word) != thread->home->given_stack)
        stack = *stacks_make(thread->home, compartments[asker_id].word);
    runtime_unlock(mask);
    return stack.high / PAGE_BYTES << SIZE_BITS | (stack.high - stack.low) / PAGE_BYTES;
}

static int attributes_for(pthread_t id, pthread_attr_t *attributes, const struct compartment *asker,
                          const struct object *libc)
{
    int error =
        ((get_attributes_function *)object_known_body(libc, KNOWN_PTHREAD_GETATTR))(id, attributes);
    if (error)
        return error;
    uintptr_t stack = keys_are_on ? arch_enter(id, asker->word.id, 0, ENTRY_DESCRIBE_STACK)
                                  : threads_describe_stack(id, asker->word.id);
    size_t size = stack % (1UL << SIZE_BITS) * PAGE_BYTES;
    if (!stack)
        return 0;
    return ((set_stack_function *)object_known_body(libc, KNOWN_ATTR_SETSTACK))(
        attributes, (void *)((stack >> SIZE_BITS) * PAGE_BYTES - size), size);
}

/* The answer describes the stack that the asking compartment has on that thread. */
enum hook_outcome hook_pthread_getattr(struct call *call)
{
    if (one_stack_is_on)
        return HOOK_CROSSES;
    call->registers->arguments[2] =
        (uintptr_t)(call->caller->serves ? role_holder(context_current()->role) : call->caller);
    call->registers->arguments[3] = (uintptr_t)call->object;
    call->registers->pc = (uintptr_t)attributes_for;
    return HOOK_CROSSES;
}
