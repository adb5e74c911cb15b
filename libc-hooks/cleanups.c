#include "libc-hooks/cleanups.h"

#include <pthread.h>

#include "trampolines/follow.h"

typedef void push_function(struct _pthread_cleanup_buffer *, void (*)(void *), void *);
typedef void pop_function(struct _pthread_cleanup_buffer *, int execute);

static struct _pthread_cleanup_buffer *newest(const struct object *libc)
{
    struct _pthread_cleanup_buffer probe;
    ((push_function *)object_known_body(libc, KNOWN_CLEANUP_PUSH))(&probe, NULL, NULL);
    ((pop_function *)object_known_body(libc, KNOWN_CLEANUP_POP))(&probe, 0);
    return probe.__prev;
}

bool cleanups_are_waiting(const struct object *libc)
{
    return newest(libc);
}

/* A handler in another coroutine's frames is suspended, not left. */
static bool is_newer(uintptr_t buffer, uintptr_t sp)
{
    struct thread *thread = thread_self();
    struct position of_buffer = position_of(thread, buffer), target = position_of(thread, sp);
    if (of_buffer.context != target.context)
        return of_buffer.context && of_buffer.context->is_floating;
    return of_buffer.frame == target.frame ? target.frame && buffer < sp
                                           : of_buffer.frame > target.frame;
}

void cleanups_run_until(const struct object *libc, uintptr_t sp)
{
    if (!object_known(libc, KNOWN_CLEANUP_PUSH) || !object_known(libc, KNOWN_CLEANUP_POP))
        return;
    struct _pthread_cleanup_buffer *buffer;
    while ((buffer = newest(libc)) && is_newer((uintptr_t)buffer, sp))
        ((pop_function *)object_known(libc, KNOWN_CLEANUP_POP))(buffer, 1);
}
